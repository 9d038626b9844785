#include "core/compat/PatchedPlan.h"

#include "core/base/Fingerprint.h"
#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/model/BuildOptions.h"
#include "core/model/Programs.h"

#include <algorithm>

namespace kernlathe {
namespace {

class PlanPatcher {
public:
    PlanPatcher(Plan plan, const Device& device, const Decisions& decisions, const Findings& findings)
        : m_result{std::move(plan)}, m_device(device), m_decisions(decisions), m_findings(findings)
    {
    }

    PatchedPlan forProgram(const Program* program)
    {
        Remedies remedies = remediesFor(m_decisions);
        if (program) {
            const std::vector<Code*> codes = partsOf(m_result.plan.code);
            for (size_t i = 0; i < codes.size(); ++i) {
                const Program& part = *partsOf(*program).at(i);
                m_result.rewrites.emplace_back();
                chooseRewrites(part);
                chooseBinary(part, *codes[i]);
                checkSharedVariables(part, *program);
            }
            changeLaunches(m_result.plan.steps, [&](Launch& launch) { limitGroups(launch, *program); });
            warnOfLoopCap(*program);
            if (!program->relaidTypes.empty())
                use(Workaround::StructLayout);
        }
        remedies.largeBuffers =
            ifNeeded(m_decisions, Workaround::LargeBuffers) && hasOversizedData() && use(Workaround::LargeBuffers);
        for (Code* code : remedies.largeBuffers ? partsOf(m_result.plan.code) : std::vector<Code*>())
            code->options += fmt::format(" {}", largeBuffersOption);
        m_result.plan.remedies = remedies;
        return std::move(m_result);
    }

private:
    /// Lists the workaround if it is needed, and says whether it is.
    bool use(Workaround workaround)
    {
        const Decision* decision = ifNeeded(m_decisions, workaround);
        if (decision)
            m_result.used.push_back({workaround, decision->reason});
        return decision != nullptr;
    }

    void warn(const Place& place, std::string sentence)
    {
        m_result.warnings.push_back({place, Severity::Warning, std::move(sentence)});
    }

    /// Whether a launch needs, all at once, data that is too large for one of the device's buffers.
    bool hasOversizedData() const
    {
        const std::vector<Usage> usage = usageOf(m_result.plan);
        for (size_t i = 0; i < usage.size(); ++i) {
            if (usage[i].whole && m_result.plan.data[i].shape.bytes() > m_device.allocationBytes)
                return true;
        }
        return false;
    }

    bool hasSeveralItems() const
    {
        bool has = false;
        forEachLaunch(m_result.plan.steps, [&](const Launch& launch) { has = has || mayExceed(launch.global, 1); });
        return has;
    }

    void chooseRewrites(const Program& program)
    {
        const uint64_t operators = program.traits ? costlyOperatorsIn(*program.traits) : 0;
        for (const Workaround workaround : allRewrites()) {
            const Decision* decision = ifNeeded(m_decisions, workaround);
            if (!decision || !wouldRewrite(workaround, program, m_device) ||
                (infoOf(workaround).easesBuild && operators < decision->limit) ||
                (infoOf(workaround).needsSeveralItems && !hasSeveralItems()))
                continue;
            if (program.traits)
                m_result.rewrites.back().push_back(workaround);
            else
                warn({}, fmt::format("{} is not applied, since there is no source that Clang can read. It is wanted "
                                     "because {}",
                                     idOf(workaround), decision->reason));
        }
    }

    std::string objectionTo(const Binary& binary) const
    {
        if (std::string why = whyUnfit(binary, m_device); !why.empty())
            return why;
        const std::map<std::string, std::string>& bad = m_findings.badBinaries;
        if (const auto ofForm = bad.find(std::string(nameOf(binary.code.form))); ofForm != bad.end())
            return ofForm->second;
        // Hashing takes time, and most drivers have failed on no binary.
        if (const auto own = bad.empty() ? bad.end() : bad.find(fingerprintOf(binary.code.text)); own != bad.end())
            return own->second;
        for (const Workaround rewrite : m_result.rewrites.back()) {
            if (infoOf(rewrite).rulesOutBinaries)
                return fmt::format("cannot be rewritten for {}", idOf(rewrite));
        }
        return "";
    }

    void chooseBinary(const Program& program, Code& code)
    {
        const Binary* chosen = nullptr;
        std::vector<std::string> objections;
        for (const Binary& binary : program.binaries) {
            const std::string why = ifNeeded(m_decisions, Workaround::BinaryWidth) ? objectionTo(binary) : "";
            if (why.empty()) {
                m_result.binary = chosen = &binary;
                break;
            }
            objections.push_back(fmt::format("'{}' {}", binary.path, why));
        }
        const std::string all = joined(objections, "; ");
        if (!objections.empty() && use(Workaround::BinaryWidth)) {
            std::string& reason = m_result.used.back().reason;
            reason = fmt::format("{}.{}{}", all, reason.empty() ? "" : " Also, ", reason);
        }
        if (chosen) {
            replacePart(code, chosen->code);
            m_result.rewrites.back().clear();
            return;
        }
        if (program.code.text.empty())
            refuse({}, "no binary fits the device, and there are no sources to fall back on: {}.", all);
        if (!objections.empty())
            warn({}, fmt::format("no binary fits the device, so the sources are built: {}.", all));
        if (program.traits && !program.writtenText.empty())
            m_result.used.push_back({Workaround::LegacyQualifiers,
                                     "the source has read_only or write_only on parameters that are not "
                                     "images, which today's compilers reject."});
        if (mayTakeNewerStandard(program, m_device) && use(Workaround::NewerStandard))
            code.options = withNewerStandard(code.options);
    }

    void limitGroups(Launch& launch, const Program& program)
    {
        const Decision* decision = ifNeeded(m_decisions, Workaround::SmallGroups);
        const Kernel* kernel = findNamed(program.kernels, launch.kernel);
        if (!decision || !kernel || kernel->privateBytes * m_device.groupSize <= decision->limit)
            return;
        const uint64_t largest = std::max<uint64_t>(decision->limit / kernel->privateBytes, 1);
        if (launch.local.empty() && mayExceed(launch.global, largest) && use(Workaround::SmallGroups))
            launch.largestGroup = largest;
        else if (mayExceed(launch.local, 2 * largest))
            warn(launch.place, fmt::format("each work-item of '{}' has {} of private memory, so groups of more "
                                           "than {} may crash this driver. Give a smaller local size, or none.",
                                           kernel->name, toString(Bytes{kernel->privateBytes}), largest));
    }

    static bool mayExceed(const std::vector<Formula>& sizes, uint64_t count)
    {
        Extent extent;
        for (const Formula& size : sizes)
            extent.push_back(size.op() == Formula::Op::Constant ? size.payload().asCount().value_or(1) : UINT64_MAX);
        return !extent.empty() && countOf(extent) > count;
    }

    void warnOfLoopCap(const Program& program)
    {
        const uint64_t cap = m_findings.loopCap;
        for (const Kernel* kernel : launchedKernels(m_result.plan, program)) {
            if (cap == 0 || !program.traits || kernel->loopRounds < cap)
                continue;
            warn(kernel->longestLoop,
                 fmt::format("this driver silently stops a work-item's loops after {} iterations in total, and the "
                             "loops of '{}' {}. There is no workaround: stay below that count, or use another device.",
                             cap, kernel->name,
                             kernel->loopRounds == Kernel::unknownRounds
                                 ? "have no bound that Kernlathe can find"
                                 : fmt::format("make up to {}", kernel->loopRounds)));
        }
    }

    /// PoCL 3.1 compiles each kernel, and each size of work-group, with variables of its own.
    void checkSharedVariables(const Program& program, const Program& whole)
    {
        if (!program.code.needs.value_or(HostNeeds{}).freshVariables || hasProgramScopeVariables(m_device))
            return;
        const std::string lack = fmt::format(
            "{} does not support program-scope variables, although its compiler accepts them.", m_device.name);
        const auto isOwn = [&](const Kernel* kernel) { return programNameIn(kernel->name) == program.code.name; };
        if (std::ranges::count_if(launchedKernels(m_result.plan, whole), isOwn) > 1)
            refuse({}, "{} Each kernel would get a copy of its own. Pass the data in a buffer, or use another device.",
                   lack);
        int launches = 0;
        forEachLaunch(m_result.plan.steps, [&](const Launch& launch) { launches += launch.split ? 2 : 1; });
        if (launches > 1)
            warn({}, lack + " Launches of different sizes may each get a copy of their own.");
    }

    PatchedPlan m_result;
    const Device& m_device;
    const Decisions& m_decisions;
    const Findings& m_findings;
};

} // namespace

PatchedPlan patchPlan(Plan plan, const Program* program, const Device& device, const Decisions& decisions,
                      const Findings& findings)
{
    return PlanPatcher(std::move(plan), device, decisions, findings).forProgram(program);
}

bool wouldRewrite(Workaround rewrite, const Program& program, const Device& device)
{
    const WorkaroundInfo& info = infoOf(rewrite);
    if (!info.extension.empty() && !device.has(info.extension))
        return false;
    return info.appliesTo ? std::ranges::any_of(program.kernels, info.appliesTo)
                          : std::ranges::any_of(partsOf(program), [&](const Program* part) {
                                return part->traits && part->traits->targetsOf(rewrite) > 0;
                            });
}

bool mayTakeNewerStandard(const Program& program, const Device& device)
{
    return program.traits && program.traits->usesImages && program.sources.standard == 0 && device.version >= 300 &&
           program.code.options.starts_with("-cl-std=CL1.");
}

std::string withNewerStandard(const std::string& options)
{
    return "-cl-std=CL3.0" + options.substr(std::min(options.find(' '), options.size()));
}

Device withPatchedLimits(Device device, const Decisions& decisions)
{
    if (ifNeeded(decisions, Workaround::LargeBuffers))
        device.allocationBytes = device.globalBytes;
    if (ifNeeded(decisions, Workaround::DeviceGroupLimit))
        device.groupSize = largestPossibleGroup(device);
    return device;
}

std::vector<const Kernel*> launchedKernels(const Plan& plan, const Program& program)
{
    std::vector<const Kernel*> kernels;
    forEachLaunch(plan.steps, [&](const Launch& launch) {
        const Kernel* kernel = findNamed(program.kernels, launch.kernel);
        if (kernel && std::ranges::count(kernels, kernel) == 0)
            kernels.push_back(kernel);
    });
    return kernels;
}

} // namespace kernlathe
