#include "core/compat/Recovery.h"

#include "core/base/Fingerprint.h"
#include "core/base/Limits.h"
#include "core/base/Text.h"
#include "core/model/Programs.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernlathe {
namespace {

using Phase = Progress::Phase;

class Recogniser {
public:
    Recogniser(const Report& failure, const PatchedPlan& tried, const Program* program, const Device& device,
               const Decisions& decisions)
        : m_failure(failure), m_tried(tried), m_program(program), m_device(device), m_decisions(decisions),
          m_traits(program ? program->traits.value_or(Traits{}) : Traits{}),
          m_kernel(program && failure.reached.phase == Phase::Running
                       ? findNamed(program->kernels, failure.reached.subject)
                       : nullptr)
    {
    }

    std::optional<RecoveryCandidate> ofBinary() const
    {
        const bool isFatal =
            failedCompiling(m_failure) || (m_failure.reached.isFirstLaunch && m_failure.status != Status::TimedOut);
        if (!m_tried.binary || !isFatal || !ifNeeded(m_decisions, Workaround::BinaryWidth))
            return std::nullopt;
        std::string symptom = symptomOf(m_failure);
        symptom.erase(symptom.find_last_not_of('.') + 1);
        return RecoveryCandidate{
            {.badBinaries = {{fingerprintOf(m_tried.binary->code.text), "failed on this driver: " + symptom}}}};
    }

    /// Clang has accepted the source, so an error of these kinds is the driver's own.
    std::optional<RecoveryCandidate> ofBuildLog() const
    {
        const std::string log = lowered(m_failure.buildLog);
        const auto says = [&](std::string_view words) { return log.find(words) != npos; };
        if (m_failure.status != Status::BuildFailed || m_tried.binary)
            return std::nullopt;
        for (const Workaround rewrite : allRewrites()) {
            if (m_program && wouldRewrite(rewrite, *m_program, m_device) && isNew(rewrite) &&
                std::ranges::any_of(infoOf(rewrite).logPhrases, says))
                return candidateWith({rewrite});
        }
        const auto mayTakeNewer = [&](const Program* part) { return mayTakeNewerStandard(*part, m_device); };
        if (m_program && std::ranges::any_of(partsOf(*m_program), mayTakeNewer) &&
            (says("read_image") || says("write_image")) && isNew(Workaround::NewerStandard))
            return candidateWith({Workaround::NewerStandard});
        return std::nullopt;
    }

    std::optional<RecoveryCandidate> ofExhaustedCompiler() const
    {
        constexpr uint64_t manyOperators = 200;
        const uint64_t operators = costlyOperatorsIn(m_traits);
        const bool namesALine = std::ranges::any_of(m_failure.diagnostics, [](const Diagnostic& each) {
            return each.severity == Severity::Error && each.place.line != 0;
        });
        const bool compilesAtLaunch = m_failure.status == Status::TimedOut && m_failure.reached.isFirstLaunch &&
                                      m_kernel && m_kernel->loopRounds != Kernel::unknownRounds &&
                                      operators >= manyOperators;
        if (m_tried.binary || namesALine || !(failedCompiling(m_failure) || compilesAtLaunch))
            return std::nullopt;
        std::vector<Workaround> rewrites;
        for (const Workaround rewrite : allRewrites()) {
            if (infoOf(rewrite).easesBuild && m_traits.targetsOf(rewrite) > 0 && isOpen(m_decisions, rewrite) &&
                std::ranges::none_of(m_tried.rewrites,
                                     [&](const auto& own) { return std::ranges::count(own, rewrite) > 0; }))
                rewrites.push_back(rewrite);
        }
        // The limit leaves programs of less than half this size as they are written.
        return rewrites.empty() ? std::nullopt : candidateWith(rewrites, operators / 2);
    }

    /// A context that has worked for a while, and then stops answering.
    std::optional<RecoveryCandidate> ofHang() const
    {
        constexpr uint64_t youngest = 16;
        const Progress& reached = m_failure.reached;
        if (m_failure.status != Status::TimedOut || reached.phase <= Phase::Building || reached.contextAge < youngest ||
            !isOpen(m_decisions, Workaround::RecycleContext))
            return std::nullopt;
        if (reached.isFirstLaunch && (!m_kernel || m_kernel->loopRounds == Kernel::unknownRounds))
            return std::nullopt;
        return candidateWith({Workaround::RecycleContext}, reached.contextAge / 4);
    }

    std::optional<RecoveryCandidate> ofStackOverflow() const
    {
        constexpr uint64_t usualStack = 8 * limits::MiB;
        if (m_failure.status != Status::Crashed || !m_kernel || m_device.type != DeviceType::Cpu ||
            m_kernel->privateBytes * m_device.groupSize < usualStack || !isNew(Workaround::SmallGroups))
            return std::nullopt;
        return candidateWith({Workaround::SmallGroups}, infoOf(Workaround::SmallGroups).defaultLimit);
    }

    std::optional<RecoveryCandidate> ofPins() const
    {
        const Bytes largest = largestPinOf(m_tried.plan);
        const bool isBeforeLaunch =
            m_failure.reached.phase == Phase::Allocating || m_failure.reached.phase == Phase::Uploading;
        const bool lacksMemory = m_failure.cause.openClCode == openclcode::allocationFailure;
        if (!isFatalCall() || !(isBeforeLaunch || lacksMemory) || largest.count < 8 * limits::KiB ||
            !isOpen(m_decisions, Workaround::PinLimit))
            return std::nullopt;
        return RecoveryCandidate{{}, pinProbe(std::min(largest, Bytes{limits::GiB}))};
    }

    std::optional<RecoveryCandidate> ofImageCopy() const
    {
        const FailureCause& cause = m_failure.cause;
        const bool refusesCopy =
            cause.openClCode == openclcode::invalidValue &&
            (cause.openClCall == "clEnqueueCopyBufferToImage" || cause.openClCall == "clEnqueueCopyImageToBuffer");
        return refusesCopy && isNew(Workaround::ImageByHost) ? candidateWith({Workaround::ImageByHost}) : std::nullopt;
    }

    std::optional<RecoveryCandidate> ofStructArguments() const
    {
        std::vector<uint64_t> sizes;
        for (size_t i = 0; m_kernel && i < m_kernel->parameters.size(); ++i) {
            const Parameter& parameter = m_kernel->parameters[i];
            if (parameter.isStructByValue() && parameter.type.size > 0)
                sizes.push_back(parameter.type.size);
        }
        if (!isFatalCall() || sizes.empty() || !isNew(Workaround::StructByBuffer))
            return std::nullopt;
        if (m_failure.cause.openClCode == openclcode::invalidArgumentSize)
            return candidateWith({Workaround::StructByBuffer});
        return RecoveryCandidate{{}, structSizeProbe(sizes)};
    }

private:
    bool isFatalCall() const { return m_failure.status == Status::Crashed || m_failure.status == Status::DeviceError; }
    bool isNew(Workaround workaround) const { return !m_decisions.contains(workaround); }

    std::optional<RecoveryCandidate> candidateWith(const std::vector<Workaround>& workarounds, uint64_t limit = 0) const
    {
        RecoveryCandidate candidate;
        for (const Workaround workaround : workarounds)
            candidate.remedy.decisions[workaround] = {true, Decision::Origin::Recovery,
                                                      "it cured this failure: " + symptomOf(m_failure), limit};
        return candidate;
    }

    const Report& m_failure;
    const PatchedPlan& m_tried;
    const Program* m_program;
    const Device& m_device;
    const Decisions& m_decisions;
    Traits m_traits;
    const Kernel* m_kernel; ///< The one that was running, if one was.
};

} // namespace

std::optional<RecoveryCandidate> recognise(const Report& failure, const PatchedPlan& tried, const Program* program,
                                           const Device& device, const Decisions& decisions)
{
    if (failure.finished() || failure.status == Status::BadInput || failure.status == Status::Cancelled ||
        wasKilled(failure))
        return std::nullopt;
    const Recogniser recogniser(failure, tried, program, device, decisions);
    for (const auto look : {&Recogniser::ofBinary, &Recogniser::ofBuildLog, &Recogniser::ofExhaustedCompiler,
                            &Recogniser::ofHang, &Recogniser::ofImageCopy, &Recogniser::ofPins,
                            &Recogniser::ofStackOverflow, &Recogniser::ofStructArguments}) {
        if (std::optional<RecoveryCandidate> candidate = (recogniser.*look)())
            return candidate;
    }
    return std::nullopt;
}

bool failedCompiling(const Report& report)
{
    return report.status == Status::BuildFailed || (!report.finished() && report.reached.phase == Phase::Building);
}

bool wasKilled(const Report& report)
{
    return report.cause.death == FailureCause::Death::Killed || wasCutOff(report);
}

bool wasCutOff(const Report& report)
{
    return report.cause.death == FailureCause::Death::CutOff;
}

bool mayComeFromCache(const Report& report)
{
    const FailureCause& cause = report.cause;
    if (report.status == Status::Crashed) {
        const auto wasPrinted = [&](std::string_view words) { return cause.lastOutput.find(words) != npos; };
        return (report.reached.phase == Phase::Building || report.reached.isFirstLaunch) &&
               (cause.death == FailureCause::Death::BusError ||
                std::ranges::any_of(split("dlopen|pocl_|linking|IO failure|No space left", "|"), wasPrinted));
    }
    if (report.status != Status::BuildFailed)
        return cause.lacksKernel;
    // These are the words of PoCL's log. If the source were at fault, an error with a line would come first.
    const Diagnostic* error = firstError(report.diagnostics);
    return error && error->place.line == 0 && error->message.find("failed to build the program") != npos;
}

std::string symptomOf(const Report& failure)
{
    const Diagnostic* error = firstError(failure.diagnostics);
    if (!error)
        return "it failed.";
    // What follows the first sentence is advice. A driver's bytes need not be UTF-8, which the cache is.
    std::string sentence = error->message.substr(0, std::min<size_t>(error->message.find(". "), 400));
    std::ranges::replace_if(sentence, [](char c) { return static_cast<uint8_t>(c) >= 0x80; }, '?');
    return sentence.ends_with('.') ? sentence : sentence + ".";
}

DriverError errorOf(const Report& failure)
{
    return {{failure.status, symptomOf(failure)}, failure.cause};
}

} // namespace kernlathe
