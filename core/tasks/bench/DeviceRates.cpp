#include "core/tasks/bench/DeviceRates.h"

#include "core/base/Files.h"
#include "core/compat/Recovery.h"
#include "core/statistics/Spread.h"
#include "core/tasks/Repetition.h"

#include <fmt/core.h>

#include <bit>
#include <cmath>

namespace kernlathe {
namespace {

constexpr const char* ratesSource = R"(
kernel void noise(global uint4* to) { to[get_global_id(0)] = ((uint)get_global_id(0) + (uint4)(1, 2, 3, 4)) * 2654435761u; }
kernel void copy4(global const uint4* from, global uint4* to) { to[get_global_id(0)] = from[get_global_id(0)]; }
kernel void copy16(global const uint16* from, global uint16* to) { to[get_global_id(0)] = from[get_global_id(0)]; }
)";

// Zeros can be faster to move than real data.
constexpr const char* peakProject = R"(
data.a = { type = "uint4", count = "bytes / 16" }
data.b = { like = "a" }
step = [
    { kernel = "noise", global = "a.count", args = { to = "a" } },
    { repeat = 5, steps = [
        { kernel = "copy4", global = "a.count", args = { from = "a", to = "b" } },
        { kernel = "copy16", global = "a.count / 4", args = { from = "a", to = "b" } }] }])";

constexpr const char* transferProject = R"(
data.a = { type = "ulong", count = "bytes / 8", random = { seed = 1 } }
data.b = { like = "a", overwritten = true }
step = [{ kernel = "copy4", global = 1, args = { from = "a", to = "b" } }])";

constexpr const char* arithmeticSource = R"(
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#define STEP a = a * m + s; b = b * m + s; c = c * m + s; d = d * m + s; e = e * m + s; f = f * m + s; g = g * m + s; h = h * m + s;
kernel void chains(global TYPE* to, float seed, int rounds)
{
    const TYPE m = seed, s = 1 - seed;
    TYPE a = to[0] + (float)get_global_id(0), b = a + 1, c = a + 2, d = a + 3, e = a + 4, f = a + 5, g = a + 6, h = a + 7;
    for (int i = 0; i < rounds; ++i) { STEP STEP STEP STEP }
    to[1 + get_global_id(0) % 4096] = a + b + c + d + e + f + g + h;
}
kernel void nothing(global TYPE* to) {}
)";
constexpr uint64_t flopsInRound = 64;

constexpr const char* chainsProject = R"(
program.defines.TYPE = "{0}"
data.a = {{ type = "{0}", count = 4097 }}
step = [{{ kernel = "chains", repeat = 4, global = {1}, args = {{ to = "a", seed = 0.999, rounds = {2} }} }}])";

constexpr const char* nothingProject = R"(
program.defines.TYPE = "float"
data.a = { type = "float", count = 2 }
step = [{ kernel = "nothing", repeat = 15, global = 1, args = { to = "a" } }])";

class RateMeter {
public:
    RateMeter(const Device& device, Runner& runner, const RunOptions& runOptions)
        : m_device(device), m_runner(runner),
          m_runOptions{.stop = runOptions.stop, .switches = runOptions.switches, .choice = Choice{}}
    {
    }

    void measurePeak(DeviceRates& rates)
    {
        // A simulator would take minutes over the largest size.
        constexpr double longestMs = 100;
        const uint64_t room = std::bit_floor(std::min(m_device.allocationBytes, m_device.globalBytes / 4));
        for (const uint64_t size : {64 * limits::KiB, 4 * limits::MiB, Rotation::bytes / 2}) {
            if (rates.peak > 0 && (size > room || 2 * static_cast<double>(size) / rates.peak * 1000 > longestMs * 4))
                return;
            rates = {0, {size}};
            for (const Span& span : run(jobOf(peakProject, rates.copied, {})).spans) {
                if (span.name.starts_with("copy"))
                    rates.peak = std::max(rates.peak, perSecond(2 * size, span.ms));
            }
        }
    }

    void measureTransfers(DeviceRates& rates)
    {
        rates.moved = {std::min({64 * limits::MiB, m_device.allocationBytes, m_device.globalBytes / 4}) / 16 * 16};
        Job job = jobOf(transferProject, rates.moved, {{"b"}});
        for (const auto& [mode, pin] :
             {std::pair(MemoryMode::Pageable, uint64_t{0}), std::pair(MemoryMode::Pinned, 128 * limits::KiB),
              std::pair(MemoryMode::Pinned, limits::MiB), std::pair(MemoryMode::Pinned, 16 * limits::MiB),
              std::pair(MemoryMode::Pinned, uint64_t{0})}) {
            for (Data& data : job.plan.data) {
                data.mode = mode;
                data.pin = {pin};
            }
            // Under pin-limit, several of these sizes come out as the same route.
            const TransferRate rate = rateOf(job);
            if (std::ranges::none_of(rates.transfers, [&](const TransferRate& known) {
                    return known.mode == rate.mode && known.pin == rate.pin;
                }))
                rates.transfers.push_back(rate);
        }
        if (m_device.sharesHostMemory)
            rates.transfers.push_back({MemoryMode::ZeroCopy});
    }

    /// A CPU needs vectors to reach its peak, and which length suits it depends on its registers.
    double measureFlops(Scalar scalar)
    {
        const uint64_t widest = 64 / sizeOf(scalar);
        double peak = 0;
        for (const uint64_t lanes : m_device.type == DeviceType::Cpu ? Extent{widest / 2, widest} : Extent{1})
            peak = std::max(peak, flopsOf(lanes == 1 ? scalarType(scalar) : vectorType(scalar, lanes)));
        return peak;
    }

    double measureLaunch()
    {
        std::vector<double> times;
        for (const Span& span : run(jobOf(nothingProject, {}, {}, arithmeticSource)).spans) {
            if (span.kind == Span::Kind::Kernel)
                times.push_back(span.ms);
        }
        return Spread::of(times).median;
    }

private:
    /// The work grows until a launch takes long enough to time. A simulator never gets far.
    double flopsOf(const Type& type)
    {
        constexpr double enoughMs = 4;
        constexpr uint64_t mostRounds = 1024;
        constexpr uint64_t mostWork = uint64_t{1} << 28;
        for (uint64_t work = 1;; work *= 4) {
            const uint64_t rounds = std::min(work, mostRounds);
            const uint64_t items = 256 * (work / rounds);
            const std::string toml = fmt::format(fmt::runtime(chainsProject), type.name, items, rounds);
            double ms = HUGE_VAL;
            for (const Span& span : run(jobOf(toml, {}, {}, arithmeticSource)).spans)
                ms = span.kind == Span::Kind::Kernel ? std::min(ms, span.ms) : ms;
            if (ms >= enoughMs || work == mostWork)
                return perSecond(items * rounds * flopsInRound * type.count, ms);
        }
    }

    TransferRate rateOf(const Job& job)
    {
        constexpr int repetitions = 5;
        const Placement route = run(job).placements.at(0);
        std::vector<double> up;
        std::vector<double> down;
        for (const Stopwatch watch; std::ssize(up) < repetitions && (up.empty() || watch.ms() < 500);) {
            renewInputs(job.plan);
            const Report report = run(job);
            up.push_back(perSecond(report.bytesUploaded, report.timings.uploadMs));
            down.push_back(perSecond(report.bytesDownloaded, report.timings.downloadMs));
        }
        return {route.mode, route.window, Spread::of(up).median, Spread::of(down).median};
    }

    Job jobOf(std::string_view toml, Bytes size, const Wanted& wanted, const char* source = ratesSource)
    {
        Project project = parseProject(
            fmt::format("format = 1\nprogram.sources = ['kernlathe-rates.cl']\nparams.bytes = {}{}", size.count, toml),
            "");
        project.unsaved[canonicalPath("kernlathe-rates.cl")] = source;
        Report report;
        Job job;
        reporting(report, [&] { job = m_projects.plan(project, m_device, wanted, report, m_runOptions); });
        throwIfFailed(report);
        return job;
    }

    Report run(const Job& job)
    {
        Report report = m_runner.execute(job, m_device, m_runOptions);
        throwIfFailed(report);
        return report;
    }

    const Device& m_device;
    Runner& m_runner;
    RunOptions m_runOptions;
    ProjectRunner m_projects{m_runner}; ///< Its own, so that the user's data stays cached.
};

/// "23.4 G".
std::string prefixed(double rate)
{
    const auto [unit, prefix] = rate >= 999.5e9   ? std::pair(1e12, 'T')
                                : rate >= 999.5e6 ? std::pair(1e9, 'G')
                                                  : std::pair(1e6, 'M');
    return fmt::format("{:.3g} {}", rate / unit, prefix);
}

} // namespace

DeviceRates measureRates(const Device& device, Runner& runner, const RunOptions& runOptions)
{
    DeviceRates rates;
    RateMeter meter(device, runner, runOptions);
    meter.measurePeak(rates);
    // A loop of transfers is exactly what hangs such a driver.
    if (runner.diagnose(device).hangWarning.empty())
        meter.measureTransfers(rates);
    return rates;
}

DevicePeaks measurePeaks(const Device& device, Runner& runner, const RunOptions& runOptions)
{
    DeviceRates rates;
    RateMeter meter(device, runner, runOptions);
    meter.measurePeak(rates);
    return {rates.peak, meter.measureFlops(Scalar::Float),
            device.has("cl_khr_fp64") ? meter.measureFlops(Scalar::Double) : 0, meter.measureLaunch()};
}

std::string flopsText(double flopsPerSecond)
{
    return prefixed(flopsPerSecond) + "FLOP/s";
}

std::string rateText(double bytesPerSecond)
{
    return prefixed(bytesPerSecond) + "B/s";
}

std::string shareText(double rate, double peak)
{
    const double percent = 100 * rate / peak;
    return fmt::format("{:.{}f}%", percent, percent < 1 ? 2 : 0);
}

std::string routeText(const TransferRate& rate)
{
    const std::string_view mode = memoryModeNames.at(static_cast<size_t>(rate.mode));
    const uint64_t pin = rate.pin.count;
    if (rate.mode != MemoryMode::Pinned)
        return std::string(mode);
    if (pin == 0)
        return "pinned whole";
    return pin % limits::MiB == 0 ? fmt::format("pin of {} MiB", pin / limits::MiB)
                                  : fmt::format("pin of {} KiB", pin / limits::KiB);
}

} // namespace kernlathe
