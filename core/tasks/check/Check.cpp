#include "core/tasks/check/Check.h"

#include "core/base/Text.h"
#include "core/model/Preflight.h"
#include "core/model/Programs.h"
#include "core/platform/System.h"
#include "core/tasks/Repetition.h"
#include "core/tasks/ReportJson.h"
#include "core/tasks/check/CheckPasses.h"
#include "core/tasks/check/DevicePass.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace kernlathe {
namespace {

constexpr double wholeSeconds = 4;
constexpr uint64_t fewRepeats = 3;
constexpr uint64_t usualGroup = 64;
/// The bytes that Oclgrind needs for each byte of data, most of them to find races.
constexpr uint64_t shadowBytes = 80;
constexpr uint64_t raceBytes = 4 * limits::MiB;

/// Returns whether any step repeats.
bool shortenRepeats(std::vector<Step>& steps)
{
    bool repeats = false;
    for (Step& step : steps) {
        repeats = shortenRepeats(step.steps) || step.repeat || repeats;
        step.until.reset();
        if (step.repeat)
            step.repeat = Formula::apply(Formula::Op::Min, {*step.repeat, Formula::ofSize(fewRepeats)});
    }
    return repeats;
}

/// Cuts large data short, so that looking for races fits in memory. Accesses beyond the new ends are invalid, and the
/// simulator ignores them.
Plan withShortenedData(Plan plan)
{
    // Data that is cut must keep equal lengths, so all that is large shrinks by the same share.
    const uint64_t share = bytesOf(plan) / raceBytes + 1;
    for (Data& data : plan.data) {
        Extent& extent = data.shape.extent;
        if (data.shape.bytes() <= raceBytes / 64)
            continue;
        extent.back() = std::max<uint64_t>(extent.back() / share, 1);
        if (const MemoryPtr whole = std::exchange(data.initial, allocateOnHeap(data.shape.bytes())))
            std::copy_n(whole->data(), std::min(whole->size(), data.initial->size()), data.initial->data());
    }
    return plan;
}

uint64_t largestRangeOf(const Plan& plan)
{
    uint64_t largest = 0;
    forEachLaunch(plan.steps, [&](const Launch& launch) {
        Extent sides;
        for (const Formula& side : launch.global)
            sides.push_back(side.usesVariables() ? 1 : side.evaluate().asCount().value_or(1));
        largest = std::max(largest, countOf(sides));
    });
    return largest;
}

bool usesImages(const Plan& plan)
{
    bool found = false;
    forEachLaunch(plan.steps, [&](const Launch& launch) {
        found = found || std::ranges::count(launch.arguments, Argument::Kind::Image, &Argument::kind) > 0;
    });
    return found;
}

/// Throws an Error, with its details in `report`, if the device would refuse the job before any launch.
void buildOnDevice(const Job& job, const Device& device, Runner& runner, const RunOptions& runOptions, Report& report)
{
    Report built = runner.execute({{.code = job.plan.code}, job.program, job.switches}, device, runOptions);
    merge(report.diagnostics, built.diagnostics);
    report.buildLog = built.buildLog;
    report.buildOptions = built.buildOptions;
    if (!built.finished()) {
        report.status = built.status;
        throw Error(built.status, "the program does not build.");
    }
    // The simulator would refuse these sizes too, and that must be reported as the project's mistake, not as a gap.
    for (auto& [name, limits] : built.kernels)
        limits.groupSize = device.groupSize;
    Device roomy = device;
    roomy.allocationBytes = roomy.globalBytes = UINT64_MAX;
    checkPlan(job.plan, roomy, built.kernels);
}

/// Without a local size, Oclgrind makes work-groups of one work-item, in which nothing can race or diverge.
void chooseGroups(Plan& plan, const Program& program, CheckPasses& passes)
{
    const bool canShiftIds = isAllSource(plan.code) && !featuresOf(program.code).readsWorkDimensions;
    changeLaunches(plan.steps, [&](Launch& launch) {
        launch.largestGroup = std::max(countOf(launch.tunedLocal), usualGroup);
        if (!canShiftIds && (launch.global.size() > 1 || !launch.offset.empty()))
            passes.addGap(
                {Gap::Reason::Races,
                 "Oclgrind misses some races between work-groups in a launch with an offset or several dimensions.",
                 launch.place});
        const Kernel* kernel = findNamed(program.kernels, launch.kernel);
        if (kernel && kernel->usesLocalMemory && launch.local.empty() && launch.tunedLocal.empty())
            passes.addGap({Gap::Reason::LocalSize,
                           fmt::format("Kernel '{}' uses local memory and has no local size. It was checked in "
                                       "work-groups of up to {}, and the device may choose others.",
                                       launch.kernel, usualGroup),
                           launch.place});
    });
}

/// Returns whether only some work-groups ran.
bool checkAsMuchAsFits(Plan plan, bool isFull, CheckPasses& passes)
{
    // With more work-items, even the simplest kernel could not be checked whole in time.
    constexpr uint64_t mostItems = 200'000;
    // Threads gain little on so few, and would make it a matter of chance which work-items a report names.
    constexpr uint64_t fewItems = 256;
    const uint64_t items = largestRangeOf(plan);
    CheckOptions checkOptions{.inOrder = items <= fewItems};
    if (usesImages(plan) || !isAllSource(plan.code)) {
        checkOptions.uninitialised = false;
        passes.addGap(
            {Gap::Reason::Uninitialised,
             fmt::format("Uninitialised values were not looked for, since Oclgrind raises false alarms on {}.",
                         usesImages(plan) ? "images" : "optimised binaries")});
    }
    checkOptions.races = bytesOf(plan) <= (isFull ? physicalMemory().count / 2 / shadowBytes : raceBytes);
    if (isFull) {
        passes.findFaults(plan, checkOptions);
    } else if (checkOptions.races && items <= mostItems && passes.findFaults(plan, checkOptions, wholeSeconds)) {
        return false;
    } else {
        passes.addGap(
            {Gap::Reason::WorkGroups,
             fmt::format("Only the first and the last work-group of each launch were simulated{}.",
                         shortenRepeats(plan.steps) ? fmt::format(", in the first {} repeats", fewRepeats) : "")});
        checkOptions.endsOnly = true;
        passes.findFaults(plan, checkOptions);
    }
    if (!checkOptions.races && !passes.hasEnded()) {
        shortenRepeats(plan.steps);
        passes.findRaces(withShortenedData(std::move(plan)));
    }
    return !isFull && !passes.hasEnded();
}

void adaptPrograms(Plan& plan, const Program& program, const Device& simulator, CheckPasses& passes)
{
    const std::vector<Code*> codes = partsOf(plan.code);
    for (size_t i = 0; i < codes.size(); ++i) {
        const Program& part = *partsOf(program).at(i);
        const auto fitting =
            std::ranges::find_if(part.binaries, [&](const Binary& each) { return whyUnfit(each, simulator).empty(); });
        if (!part.code.text.empty()) {
            dropUnlaunchedKernels(*codes[i], plan, part.kernels);
            replacePart(*codes[i], forSimulator(alone(*codes[i])));
        } else if (fitting != part.binaries.end()) {
            replacePart(*codes[i], fitting->code);
        } else {
            passes.addGap({Gap::Reason::Unsupported, "Oclgrind needs the sources, or a binary of 64-bit SPIR"});
        }
    }
}

void checkInSimulator(const Job& job, const CheckRequest& request, Runner& runner, const RunOptions& runOptions,
                      CheckResult& result)
{
    const Device& device = request.device;
    Device simulator;
    try {
        simulator = findSimulator(runOptions);
    } catch (const Error& error) {
        throwIfStopped(runOptions.stop);
        result.gaps.push_back(
            {Gap::Reason::SimulatorFailed, fmt::format("Not checked in the simulator, because {}", error.what())});
        return;
    }
    Plan plan = inOnePiece(job.plan, device);
    for (Data& data : plan.data)
        data.result.reset();
    CheckPasses passes(simulator, device, featuresOf(plan.code), runOptions);
    if (const std::optional<Diagnostic>& doubt = job.program->doubt;
        doubt && hasSource(plan.code) && device.platform != simulator.platform)
        passes.addGap(
            {Gap::Reason::Macros,
             fmt::format("Oclgrind and the device may have compiled different code, since {}.", doubt->message),
             doubt->place});
    runner.applyOffsets(plan, *job.program, device, runOptions);
    adaptPrograms(plan, *job.program, simulator, passes);
    if (!passes.hasEnded()) {
        chooseGroups(plan, *job.program, passes);
        result.isPartial = checkAsMuchAsFits(std::move(plan), request.isFull, passes);
    }
    result.isSimulated = !passes.hasEnded();
    passes.fillIn(result);
}

bool hasGap(const CheckResult& check, Gap::Reason reason)
{
    return std::ranges::count(check.gaps, reason, &Gap::reason) > 0;
}

/// What was looked for, by "device" and by "simulator".
std::map<std::string, std::vector<std::string>> coverageOf(const CheckResult& check)
{
    std::map<std::string, std::vector<std::string>> coverage{{"device", {}}, {"simulator", {}}};
    if (check.deviceLaunches)
        coverage["device"] = {"bounds", "alignment", "image coordinates", "integer division"};
    if (!check.isSimulated)
        return coverage;
    std::vector<std::string>& simulated = coverage["simulator"] = {"races", "barriers"};
    if (!hasGap(check, Gap::Reason::Uninitialised))
        simulated.emplace_back("uninitialised values");
    if (!check.deviceLaunches)
        simulated.insert(simulated.begin(), {"bounds", "alignment"});
    return coverage;
}

} // namespace

CheckResult runTask(const CheckRequest& request, const TaskContext& given)
{
    const TaskContext context = given.withoutRewrites();
    constexpr double weekSeconds = 7 * 86400;
    const Device& device = request.device;
    const bool isSimulator = device.platform == "Oclgrind";
    CheckResult result{{.device = device.name, .host = device.host}};
    Report& report = result.report;
    reporting(report, [&] {
        Project withoutExpectations = request.project;
        withoutExpectations.root.erase({key::expect});
        // Oclgrind lays structs out as Clang does, whatever the device does.
        RunOptions forOclgrind = context.options;
        forOclgrind.switches.set(idOf(Workaround::StructLayout), Switch::Off);
        const Job job = context.projects.plan(withoutExpectations, device, {}, report, forOclgrind);
        merge(report.diagnostics, job.warnings);
        report.tuned = job.tuned;
        if (!isSimulator && !job.plan.code.text.empty())
            buildOnDevice(job, device, context.runner(), forOclgrind, report);

        RunOptions simulating = context.options;
        if (request.isFull && !request.keepsTimeout)
            simulating.timeoutSeconds = weekSeconds;
        context.onStage("simulating with Oclgrind");
        simulating.progress = [&](const Progress& progress) {
            if (progress.phase == Progress::Phase::Running)
                context.onStage(
                    fmt::format("simulating launch {}, of kernel '{}'", progress.launches, progress.subject));
        };
        checkInSimulator(job, request, context.runner(), simulating, result);
        if (isSimulator)
            return;
        Report ignored;
        checkOnDevice(
            context.projects.plan(withoutExpectations, device, {.allWritten = true}, ignored, context.options), device,
            context, result);
    });
    for (const Fault& fault : result.faults)
        append(report.diagnostics, diagnosticsOf(fault));
    if (!result.faults.empty() && report.status != Status::Cancelled)
        report.status = Status::Mismatch;
    return result;
}

Json toJson(const CheckResult& result)
{
    const bool hasEnded = result.report.finished();
    Json json{{"faults", Json::array()},
              {"complete", hasEnded && result.gaps.empty()},
              {"left_out", hasEnded ? leftOutOf(result) : ""},
              {"not_checked", Json::array()},
              {"checked", coverageOf(result)},
              {"printed", result.report.printed}};
    for (const Fault& fault : result.faults)
        json["faults"].push_back({{"kind", nameOf(fault.kind)},
                                  {"file", fault.place.file},
                                  {"line", fault.place.line},
                                  {"column", fault.place.column},
                                  {"kernel", fault.kernel},
                                  {"data", fault.data.empty() ? Json() : Json(fault.data)},
                                  {"index", fault.index ? Json(*fault.index) : Json()},
                                  {"work_item", fault.workItem},
                                  {"count", fault.count},
                                  {"launch", fault.launch},
                                  {"found_by", fault.isOfDevice ? "device" : "simulator"}});
    for (const Gap& gap : hasEnded ? result.gaps : std::vector<Gap>())
        json["not_checked"].push_back({{"reason", nameOf(gap.reason)},
                                       {"message", gap.sentence},
                                       {"file", gap.place.file},
                                       {"line", gap.place.line}});
    return taskJson(result.report, deviceJson(result.report, json));
}

std::string_view nameOf(Gap::Reason reason)
{
    static constexpr std::array<std::string_view, 13> names{
        "not-instrumented", "device-failed", "differs",  "work-groups", "races",
        "uninitialised",    "local-size",    "macros",   "doubt",       "unsupported",
        "simulator-failed", "out-of-memory", "timed-out"};
    return names.at(static_cast<size_t>(reason));
}

std::string leftOutOf(const CheckResult& check)
{
    std::vector<std::string> sentences;
    std::ranges::transform(check.gaps, std::back_inserter(sentences), &Gap::sentence);
    return joined(sentences, " ");
}

std::vector<std::string> coverageSentencesOf(const CheckResult& check)
{
    std::vector<std::string> sentences;
    auto coverage = coverageOf(check);
    if (check.deviceLaunches)
        sentences.push_back(
            fmt::format("Checked on the device, in every work-item of {}: {}.",
                        *check.deviceLaunches == 1 ? "1 launch" : fmt::format("{} launches", *check.deviceLaunches),
                        joined(coverage["device"])));
    if (check.isSimulated)
        sentences.push_back(fmt::format("Checked by Oclgrind{}: {}.",
                                        hasGap(check, Gap::Reason::WorkGroups) ? ", in part" : "",
                                        joined(coverage["simulator"])));
    return sentences;
}

std::string summaryOf(const CheckResult& check)
{
    std::vector<std::string> sentences;
    if (!check.gaps.empty())
        sentences.emplace_back("Incomplete.");
    if (!check.faults.empty())
        sentences.push_back(fmt::format("Found {}.", counted(check.faults.size(), "fault")));
    else if (hasGap(check, Gap::Reason::Doubt))
        sentences.emplace_back("No fault is certain.");
    else if (check.deviceLaunches || check.isSimulated)
        sentences.emplace_back("No faults were found.");
    std::ranges::copy(coverageSentencesOf(check), std::back_inserter(sentences));
    if (!check.gaps.empty())
        sentences.push_back(leftOutOf(check));
    return joined(sentences, " ");
}

} // namespace kernlathe
