#include "core/tasks/check/CheckPasses.h"

#include "core/base/Deadline.h"
#include "core/base/Text.h"
#include "core/tasks/check/RaceAdvice.h"
#include "core/tasks/check/StructAudit.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace kernlathe {
namespace {

/// For a run whose data was changed on purpose, and which may therefore never end.
constexpr double alteredSeconds = 20;

bool isUninitialised(const Fault& fault)
{
    return fault.kind == Fault::Kind::Uninitialised;
}

bool isRace(const Fault& fault)
{
    return fault.kind == Fault::Kind::Race;
}

/// Turns an error of Oclgrind or its compiler into a sentence about what the kernel uses.
Gap unsupportedBy(const Diagnostic& complaint, bool isOfBuild)
{
    const std::string& text = complaint.message;
    const auto has = [&](std::string_view words) { return text.find(words) != npos; };
    std::string why = fmt::format("Oclgrind cannot {} this program: {}", isOfBuild ? "compile" : "run", text);
    if (has("float size: 2") || has("cl_khr_fp16") || has("half' is not allowed") || has("'half"))
        why = "Oclgrind cannot compute with half";
    else if (has("sub_group"))
        why = "Oclgrind has no sub-groups";
    else if (has("addrspacecast") || has("changes address space") || has("generic'") || has("'to_global'") ||
             has("'to_local'"))
        why = "Oclgrind has no generic pointers";
    else if (has("enqueue_kernel") || has("blocks support") || has("get_default_queue") || has("queue_t"))
        why = "Oclgrind cannot enqueue kernels from a kernel";
    else if (has("-fgnu89-inline"))
        why = "Oclgrind cannot compile C++ for OpenCL";
    else if (has(" asm") || has("'asm'"))
        why = "Oclgrind cannot run assembly";
    else if (text.starts_with("Undefined external function: "))
        why = fmt::format("Oclgrind lacks the function '{}'", split(text).back());
    return {Gap::Reason::Unsupported, why, complaint.place};
}

/// Changes the lowest bit of each element of the data that kernels write.
void alterWrittenData(Plan& plan)
{
    const std::vector<Usage> usage = usageOf(plan);
    for (size_t i = 0; i < usage.size(); ++i) {
        Data& data = plan.data[i];
        if (usage[i].access != Access::ReadWrite)
            continue;
        const Array altered{data.shape, allocateOnHeap(data.shape.bytes())};
        if (data.initial)
            std::ranges::copy(data.initial->bytes(), altered.memory->data());
        const std::vector<Leaf> leaves = leavesOf(data.shape.element);
        for (uint64_t index = 0, count = data.shape.count(); index < count; ++index) {
            for (const Leaf& leaf : leaves)
                altered.at(index)[leaf.offset] ^= std::byte{1};
        }
        data.initial = altered.memory;
    }
}

} // namespace

CheckPasses::CheckPasses(Device simulator, Device target, const SourceFeatures& features, RunOptions runOptions)
    : m_simulator(std::move(simulator)), m_target(std::move(target)), m_features(features),
      m_runOptions(std::move(runOptions))
{
}

CheckPasses::Pass CheckPasses::runPass(const Plan& plan, CheckOptions checkOptions, double seconds,
                                       bool racesOnly) const
{
    checkOptions.inOrder = checkOptions.inOrder || m_features.hasGroupFunctions;
    // The time starts with the first launch, so that a slow build does not make a small check partial.
    const std::stop_source stop;
    const auto passOn = [&stop] { stop.request_stop(); };
    const std::stop_callback byCaller(m_runOptions.stop, passOn);
    std::optional<Deadline> deadline;
    std::optional<std::stop_callback<std::function<void()>>> byDeadline;
    RunOptions ofThisPass = m_runOptions;
    ofThisPass.stop = stop.get_token();
    ofThisPass.progress = [&](const Progress& progress) {
        if (seconds > 0 && !deadline && progress.phase == Progress::Phase::Running)
            byDeadline.emplace(deadline.emplace(seconds, std::stop_token()).token(), passOn);
        if (m_runOptions.progress)
            m_runOptions.progress(progress);
    };

    Plan shifted = plan;
    if (checkOptions.races && !checkOptions.endsOnly && !m_features.readsWorkDimensions && isAllSource(plan.code))
        shiftIds(shifted);
    const Plan seen{shifted.code, plan.data, plan.steps};
    SimulatorLog reports(seen, racesOnly);
    const Report report = simulate(
        std::move(shifted), m_simulator, m_target, checkOptions, [&](std::string_view text) { reports.read(text); },
        ofThisPass);
    throwIfStopped(m_runOptions.stop);
    Pass pass{reports.finish()};
    pass.ranOutOfTime = report.status == Status::Cancelled || (seconds > 0 && report.status == Status::TimedOut);
    if (!pass.ranOutOfTime)
        pass.failure = failureOf(report, pass.findings, checkOptions);
    return pass;
}

std::optional<Gap> CheckPasses::failureOf(const Report& report, const SimulatorFindings& findings,
                                          const CheckOptions& checkOptions) const
{
    if (findings.failure)
        return unsupportedBy(*findings.failure, false);
    if (report.finished()) {
        const auto missed = [&](Fault::Kind kind) { return !findings.knownFaults.contains(kind); };
        if (findings.launches == 0)
            return Gap{Gap::Reason::Unsupported, "the steps launch no kernel"};
        if (missed(Fault::Kind::InvalidAccess) || (checkOptions.races && missed(Fault::Kind::Race)) ||
            (checkOptions.uninitialised && missed(Fault::Kind::Uninitialised)))
            return Gap{
                Gap::Reason::SimulatorFailed,
                fmt::format("{} did not report the faults of a kernel that is known to have them", m_simulator.name)};
        return std::nullopt;
    }
    const Diagnostic* first = firstError(report.diagnostics);
    const Diagnostic error = first ? *first : Diagnostic{};
    const std::string activity = toString(report.reached);
    if (report.cause.lacksMemory)
        return Gap{Gap::Reason::OutOfMemory, fmt::format("Oclgrind ran out of memory while {}", activity)};
    if (report.status == Status::TimedOut)
        return Gap{Gap::Reason::TimedOut,
                   fmt::format("Oclgrind was still {} after {:g} s. Either it is too slow for this work, or the kernel "
                               "never ends",
                               activity, m_runOptions.timeoutSeconds)};
    if (report.status == Status::BuildFailed || report.status == Status::BadInput)
        return unsupportedBy(error, report.status == Status::BuildFailed);
    if (report.status != Status::Crashed)
        return Gap{Gap::Reason::SimulatorFailed, "Oclgrind failed: " + error.message, error.place};
    if (m_features.hasAssembly && findings.launches == 0)
        return Gap{Gap::Reason::Unsupported, "Oclgrind cannot run assembly"};
    return Gap{Gap::Reason::SimulatorFailed, fmt::format("Oclgrind crashed while {}", activity)};
}

bool CheckPasses::findFaults(const Plan& plan, CheckOptions checkOptions, double seconds)
{
    Pass pass = runPass(plan, checkOptions, seconds);
    // The searches for races and for uninitialised values can fail or run out of memory. The pass is then repeated
    // without them.
    std::vector<Gap> dropped;
    while (pass.failure && pass.failure->reason != Gap::Reason::TimedOut) {
        const bool lacksMemory = pass.failure->reason == Gap::Reason::OutOfMemory;
        if (lacksMemory && checkOptions.races) {
            checkOptions.races = false;
            dropped.push_back({Gap::Reason::Races, "Races were not looked for, since Oclgrind ran out of memory."});
        } else if (checkOptions.uninitialised && (lacksMemory || pass.findings.launches > 0)) {
            checkOptions.uninitialised = false;
            dropped.push_back(
                {Gap::Reason::Uninitialised,
                 "Uninitialised values were not looked for, since Oclgrind cannot follow them through this program.",
                 pass.failure->place});
        } else {
            dropped.clear();
            break;
        }
        pass = runPass(plan, checkOptions, seconds);
    }
    for (Gap& gap : dropped)
        addGap(std::move(gap));

    std::vector<Fault>& faults = pass.findings.faults;
    recheckUninitialised(faults, plan, checkOptions, pass.ranOutOfTime);
    if (!pass.ranOutOfTime && !pass.failure)
        findMissingFences(faults, plan, checkOptions, false);
    if (checkOptions.endsOnly)
        demoteFaultsOfSampling(faults, plan, checkOptions, false);
    mergeFaults(m_faults, faults);
    demoteToWarnings(pass.findings.unknown, [](const Fault&) { return true; }, "Kernlathe does not know what it means");
    if (pass.failure)
        addGap(*pass.failure);
    return !pass.ranOutOfTime;
}

void CheckPasses::findRaces(const Plan& plan)
{
    const CheckOptions checkOptions{.uninitialised = false, .endsOnly = true};
    Pass pass = runPass(plan, checkOptions, 0, true);
    if (!pass.failure)
        findMissingFences(pass.findings.faults, plan, checkOptions, true);
    demoteFaultsOfSampling(pass.findings.faults, plan, checkOptions, true);
    mergeFaults(m_faults, pass.findings.faults);
    addGap({Gap::Reason::Races, pass.failure ? "The search for races did not get to its end."
                                             : "Races were looked for at the start of the data only."});
}

/// Replaces the reports of uninitialised values with those of a run that avoids Oclgrind's known mistakes.
void CheckPasses::recheckUninitialised(std::vector<Fault>& faults, Plan plan, CheckOptions checkOptions,
                                       bool ranOutOfTime)
{
    const bool copiesStructs = std::ranges::any_of(faults, &Fault::copiesStruct);
    if (!copiesStructs && !(m_features.hasExchanges && std::ranges::any_of(faults, isUninitialised)))
        return;
    if (ranOutOfTime) {
        std::erase_if(faults, isUninitialised);
        return;
    }
    makeExchangesPlain(plan.code);
    std::optional<StructAudit> audit;
    if (copiesStructs)
        audit.emplace(plan);
    checkOptions.races = false;
    checkOptions.inOrder = checkOptions.inOrder || m_features.hasExchanges;
    Pass again = runPass(plan, checkOptions, 0);
    if (again.failure) {
        demoteToWarnings(faults, isUninitialised,
                         "it mistakes padding, and memory that an atomic exchange has set, for uninitialised values");
        return;
    }
    std::vector<Fault> undecided = audit ? audit->removeFalseReports(again.findings.faults) : std::vector<Fault>();
    demoteToWarnings(undecided, isUninitialised, "it mistakes a struct's padding for an uninitialised value");
    std::erase_if(faults, isUninitialised);
    std::ranges::copy_if(again.findings.faults, std::back_inserter(faults), isUninitialised);
}

void CheckPasses::findMissingFences(std::vector<Fault>& faults, Plan plan, CheckOptions checkOptions,
                                    bool racesOnly) const
{
    const auto isWithinGroup = [](const Fault& fault) { return isRace(fault) && !fault.race.crossesGroups; };
    if (!m_features.hasBarriers || std::ranges::none_of(faults, isWithinGroup))
        return;
    fenceAllBarriers(plan.code);
    checkOptions.uninitialised = false;
    const Pass fenced = runPass(plan, checkOptions, 0, racesOnly);
    for (Fault& fault : faults) {
        // Two work-groups can report one race with either access first.
        const auto remains = [&](const Fault& each) {
            return isRace(each) && each.data == fault.data && (each.place == fault.place || each.other == fault.place);
        };
        fault.race.lacksFence =
            isWithinGroup(fault) && !fenced.failure && std::ranges::none_of(fenced.findings.faults, remains);
    }
}

/// If only some work-groups run, later launches read data that the skipped ones should have written. A fault in such a
/// launch is certain only if it stays the same when that data is changed.
void CheckPasses::demoteFaultsOfSampling(std::vector<Fault>& faults, Plan plan, const CheckOptions& checkOptions,
                                         bool racesOnly)
{
    const auto isLater = [](const Fault& fault) { return fault.launch > 0 && !fault.copiesStruct; };
    if (std::ranges::none_of(faults, isLater))
        return;
    alterWrittenData(plan);
    const Pass altered = runPass(plan, checkOptions, alteredSeconds, racesOnly);
    const auto changes = [&](const Fault& fault) {
        // Which byte of an element races first depends on its value, so only the elements are compared.
        return isLater(fault) && std::ranges::none_of(altered.findings.faults, [&](const Fault& each) {
                   return isSameFault(each, fault) && each.index == fault.index &&
                          (fault.kind != Fault::Kind::InvalidAccess || each.sentence == fault.sentence);
               });
    };
    demoteToWarnings(faults, changes, "it depends on data that the work-groups which were left out would have written");
}

void CheckPasses::demoteToWarnings(std::vector<Fault>& faults, const std::function<bool(const Fault&)>& isDoubtful,
                                   const std::string& why)
{
    for (const Fault& fault : faults) {
        if (!isDoubtful(fault) ||
            std::ranges::any_of(m_faults, [&](const Fault& each) { return isSameFault(each, fault); }))
            continue;
        mergeFaults(m_doubts, {fault});
        addGap(
            {Gap::Reason::Doubt, fmt::format("A report of Oclgrind is only a warning, since {}.", why), fault.place});
    }
    std::erase_if(faults, isDoubtful);
}

void CheckPasses::addGap(Gap gap)
{
    if (std::ranges::count(m_gaps, gap.sentence, &Gap::sentence) == 0)
        m_gaps.push_back(std::move(gap));
}

bool CheckPasses::hasEnded() const
{
    return std::ranges::any_of(m_gaps, &Gap::endsCheck);
}

void CheckPasses::fillIn(CheckResult& check)
{
    check.faults = std::exchange(m_faults, {});
    if (m_features.hasWideVectors || m_features.hasStridedCopies)
        demoteToWarnings(check.faults, isUninitialised,
                         fmt::format("it loses track of which values are set in {}",
                                     m_features.hasWideVectors ? "vectors of 8 and 16" : "a strided copy"));
    if (m_features.acquires)
        demoteToWarnings(
            check.faults, [](const Fault& each) { return isRace(each) && !each.race.lacksFence; },
            "it does not see the order that atomics with acquire and release give");
    adviseOnRaces(check.faults, m_features.hasMemoryFences);

    for (Fault& fault : m_doubts) {
        fault.sentence.insert(0, "possible ");
        append(check.report.diagnostics, diagnosticsOf(fault, Severity::Warning));
    }

    check.gaps = m_gaps;
    const auto end = std::ranges::find_if(check.gaps, &Gap::endsCheck);
    if (end == check.gaps.end())
        return;
    // A check that ended early has one gap that covers all the others.
    Gap gap = *end;
    gap.sentence.erase(gap.sentence.find_last_not_of('.') + 1);
    gap.sentence =
        fmt::format("Not checked in the simulator{}, because {}{}.", check.faults.empty() ? "" : " to the end",
                    gap.sentence, gap.place.line == 0 ? "" : fmt::format(" ({}:{})", gap.place.file, gap.place.line));
    std::erase_if(check.gaps, [](const Gap& each) { return each.reason != Gap::Reason::Doubt; });
    check.gaps.insert(check.gaps.begin(), gap);
}

} // namespace kernlathe
