#include "core/base/Limits.h"
#include "core/base/Text.h"
#include "core/compat/PatchedPlan.h"
#include "core/compat/ProbePlans.h"
#include "core/model/Programs.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

namespace kernlathe {
namespace {

constexpr uint64_t smallestProbedPin = 4096;

constexpr const char* basicsSource = R"(
kernel void bump(global uint* words, uint stride) { words[get_global_id(0) * stride] += 1; }

kernel void spin(global uint* words, uint rounds)
{
    uint x = get_global_id(0);
    for (uint i = 0; i < rounds; ++i)
        x = (x ^ x >> 15) * 1664525u + 1013904223u;
    if (get_global_id(0) == 0 || x == 0)
        words[get_global_id(0) != 0] = x;
})";

uint32_t spun(uint32_t x)
{
    return (x ^ x >> 15) * 1664525U + 1013904223U;
}

/// Sends a pattern to the device and back, with a kernel between that changes some of it.
std::string roundTripFault(const ProbeHost& host, uint64_t bytes, MemoryMode mode, const Code* binary = nullptr)
{
    constexpr uint64_t workItems = 16;
    const uint64_t words = bytes / sizeof(uint32_t);
    ProbePlan probe(host, basicsSource, "bump", words, workItems);
    probe.plan.data[0].mode = mode;
    if (binary)
        probe.plan.code = *binary;
    probe.addArgument(static_cast<uint32_t>(words / workItems));
    std::ranges::generate(probe.input(), [x = uint32_t{1}]() mutable { return x += 0x9E3779B9; });
    std::vector<uint32_t> wanted(probe.input().begin(), probe.input().end());
    for (uint64_t i = 0; i < workItems; ++i)
        ++wanted[i * (words / workItems)];
    return probe.faultAgainst(wanted);
}

/// Pins may fail only now and then, so each size is tried often. Each try makes two.
std::string pinFault(const ProbeHost& host, uint64_t bytes, MemoryMode mode, bool isSuspect)
{
    int tries = isSuspect ? 16 : 6;
    if (bytes > 4 * limits::MiB)
        tries = isSuspect ? 4 : 1;
    std::string fault;
    while (fault.empty() && tries-- > 0)
        fault = roundTripFault(host, bytes, mode);
    return fault;
}

Findings probePins(const ProbeHost& host, uint64_t largest)
{
    uint64_t bytes = std::bit_floor(std::min({largest, host.device.allocationBytes / 2, host.device.globalBytes / 8}));
    const MemoryMode usual = host.device.worksInPlace() ? MemoryMode::ZeroCopy : MemoryMode::Pinned;
    std::string fault = pinFault(host, bytes, usual, false);
    if (fault.empty() && bytes > limits::MiB)
        fault = pinFault(host, bytes = limits::MiB, MemoryMode::Pinned, false);
    if (fault.empty())
        return {};

    // A CPU device works in place on all but the smallest buffers, unless it is given a limit.
    ProbeHost pageable = host;
    pageable.run = [&](Plan plan, const std::vector<Workaround>& rewrites) {
        if (plan.remedies)
            plan.remedies->pinLimit = Bytes{plan.data[0].mode == MemoryMode::Pinned ? plan.data[0].shape.bytes() : 0};
        return host.run(std::move(plan), rewrites);
    };
    if (!roundTripFault(pageable, bytes, MemoryMode::Pageable).empty())
        return {};
    uint64_t limit = bytes / 2;
    while (limit >= smallestProbedPin && !pinFault(pageable, limit, MemoryMode::Pinned, true).empty())
        limit /= 2;
    limit = limit < smallestProbedPin ? 0 : limit;
    return foundNeeded(Workaround::PinLimit,
                       fmt::format("with pins of {}, {} {}", toString(Bytes{bytes}), fault,
                                   limit == 0 ? "Only pageable memory worked."
                                              : fmt::format("Pins of {} worked.", toString(Bytes{limit}))),
                       limit);
}

/// Gives the kernel more and more work, until its event accounts for a fair part of the wall time or plainly does not.
Findings probeClock(const ProbeHost& host)
{
    double earlierWallMs = 0;
    for (uint64_t workItems = 4; workItems < uint64_t{1} << 31; workItems *= 4) {
        ProbePlan probe(host, basicsSource, "spin", 2, workItems);
        probe.addArgument(1000);
        probe.plan.remedies = Remedies{};
        const Report report = probe.run();
        if (report.status != Status::Ok) {
            probe.plan.remedies = Remedies{.hostClock = true};
            return report.status == Status::DeviceError && probe.run().status == Status::Ok
                       ? foundNeeded(Workaround::HostClock, "the driver gave no event times.")
                       : Findings{};
        }
        const double eventMs = report.timings.kernelMs;
        const double wallMs = report.timings.totalMs;
        if (eventMs > 2 * wallMs + 1 ||
            (eventMs < wallMs / 8 && wallMs >= 200 && earlierWallMs >= 40 && wallMs > 2 * earlierWallMs))
            return foundNeeded(Workaround::HostClock,
                               fmt::format("that took {:.0f} ms, the kernel's event gave {:.3g} ms.", wallMs, eventMs));
        // The first launch may compile the kernel.
        if ((eventMs >= wallMs / 4 && eventMs >= 0.2) || (wallMs > 1000 && earlierWallMs != 0))
            break;
        earlierWallMs = wallMs;
    }
    return {};
}

Findings probeLoops(const ProbeHost& host)
{
    constexpr uint32_t rounds = 150'000;
    ProbePlan probe(host, basicsSource, "spin", 2);
    probe.addArgument(rounds);
    if (probe.run().status != Status::Ok)
        return {};
    uint32_t x = 0;
    for (uint32_t done = 1; done < rounds; ++done) {
        x = spun(x);
        if (x == probe.output()[0])
            return {.loopCap = done};
    }
    return {};
}

/// Only wrong values count. A driver that refuses today's bitcode may well take the user's older one.
FeatureProbe binaryProbe(Code::Form form)
{
    const std::string name(nameOf(form));
    return {lowered(name), Workaround::BinaryWidth, [form, name](const ProbeHost& host) {
                Findings findings;
                const std::optional<Code> binary = host.compile(basicsSource, form);
                if (binary && roundTripFault(host, 1024, MemoryMode::Pageable, &*binary).starts_with("wrong values") &&
                    roundTripFault(host, 1024, MemoryMode::Pageable).empty())
                    findings.badBinaries[name] = fmt::format("is {}, which gave wrong values in a probe", name);
                return findings;
            }};
}

/// Adds the names of the probes for what the kernel does.
void addFeatures(const Kernel& kernel, const Program& program, const Decisions& decisions, std::set<std::string>& names)
{
    const Traits traits = program.traits.value_or(Traits{});
    for (const Workaround rewrite : allRewrites()) {
        const WorkaroundInfo& info = infoOf(rewrite);
        if (info.probe && (info.appliesTo ? info.appliesTo(kernel) : traits.targetsOf(rewrite) > 0))
            names.emplace(info.probeName);
    }
    constexpr uint64_t fewRounds = 1000;
    // compact-div64 adds loops of its own.
    if (program.traits && (kernel.loopRounds > fewRounds || (traits.targetsOf(Workaround::CompactDiv64) > 0 &&
                                                             ifNeeded(decisions, Workaround::CompactDiv64))))
        names.insert("loops");
}

} // namespace

FeatureProbe layoutProbe()
{
    return {"struct-layout", Workaround::StructLayout, probeStructLayout};
}

FeatureProbe pinProbe(Bytes largest)
{
    const uint64_t bytes = std::bit_ceil(largest.count);
    return {fmt::format("pins-{}", bytes), Workaround::PinLimit,
            [bytes](const ProbeHost& host) { return probePins(host, bytes); }, true};
}

Bytes largestPinOf(const Plan& plan)
{
    Bytes largest;
    for (const Data& data : plan.data) {
        if (data.mode != MemoryMode::Pageable)
            largest = std::max(largest, data.pin.count != 0 ? data.pin : Bytes{data.shape.bytes()});
    }
    return largest;
}

std::vector<FeatureProbe> allProbes(const Device& device)
{
    std::vector<FeatureProbe> probes{
        {"clock", Workaround::HostClock, probeClock},
        {"pins", Workaround::PinLimit, [](const ProbeHost& host) { return probePins(host, 64 * limits::MiB); }, true},
        {"loops", std::nullopt, probeLoops},
        layoutProbe()};
    for (const Workaround rewrite : allRewrites()) {
        if (const WorkaroundInfo& info = infoOf(rewrite); info.probe)
            probes.push_back({std::string(info.probeName), rewrite, info.probe});
    }
    if (device.has("cl_khr_spir"))
        probes.push_back(binaryProbe(Code::Form::Spir));
    if (device.takesSpirv)
        probes.push_back(binaryProbe(Code::Form::Spirv));
    return probes;
}

std::vector<FeatureProbe> probesFor(const Plan& plan, const Program* program, const Device& device,
                                    const Decisions& decisions)
{
    std::set<std::string> names;
    if (largestPinOf(plan).count > smallestProbedPin)
        names.insert("pins");
    forEachLaunch(plan.steps, [&](const Launch&) { names.insert("clock"); });
    for (const Kernel* kernel : program ? launchedKernels(plan, *program) : std::vector<const Kernel*>())
        addFeatures(*kernel, *partsOf(*program).at(partWith(program->code, kernel->name)), decisions, names);
    for (const Program* part : program && !plan.steps.empty() ? partsOf(*program) : std::vector<const Program*>()) {
        for (const Binary& binary : part->binaries) {
            if (whyUnfit(binary, device).empty())
                names.insert(lowered(nameOf(binary.code.form)));
        }
    }
    std::vector<FeatureProbe> probes = allProbes(device);
    std::erase_if(probes, [&](const FeatureProbe& probe) { return !names.contains(probe.name); });
    return probes;
}

} // namespace kernlathe
