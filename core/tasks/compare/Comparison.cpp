#include "core/tasks/compare/Comparison.h"

#include "core/base/FileWriter.h"
#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/statistics/Statistics.h"
#include "core/tasks/ReferenceOutputs.h"
#include "core/tasks/Repetition.h"
#include "core/tasks/ReportJson.h"
#include "core/tasks/compare/FirstDifference.h"

#include <algorithm>

namespace kernlathe {
namespace {

using Tolerances = std::map<std::string, Tolerance>;

Report runTwice(const Project& project, const Device& device, const TaskContext& context, Tolerances& tolerances)
{
    constexpr double longMs = 2000;
    Runner& runner = context.runner();
    const RunOptions runOptions = context.quietOptions();
    Report planned;
    Job job;
    reporting(planned,
              [&] { job = context.projects.plan(project, device, {.allOutputs = true}, planned, runOptions); });
    if (planned.status != Status::Ok)
        return planned;
    for (const Expectation& expectation : job.expectations)
        tolerances.try_emplace(expectation.data, expectation.tolerance);
    Report report = runner.execute(job, device, runOptions);
    // The first run also pins and compiles, so it is timed again, unless its kernels take so long that this hardly
    // matters.
    if (report.finished() && report.timings.kernelMs < longMs) {
        const double buildMs = report.timings.buildMs;
        renewInputs(job.plan);
        const NetworkUse network = report.network;
        report = runner.execute(job, device, runOptions);
        report.timings.buildMs = buildMs;
        report.network += network;
    }
    merge(report.diagnostics, planned.diagnostics);
    for (auto& [name, array] : report.outputs)
        array = copyOf(array);
    return report;
}

void findDifferences(DeviceRun& run, const Report& reference, const ToleranceOfData& toleranceOf,
                     const std::stop_token& stop)
{
    for (const auto& [name, wanted] : reference.outputs) {
        const auto own = run.report.outputs.find(name);
        if (own == run.report.outputs.end() || own->second.shape != wanted.shape) {
            run.differences.push_back(
                {name,
                 {.elements = wanted.shape.count(),
                  .sentence = fmt::format("'{}' is not an output of {}.", name, toString(wanted.shape))},
                 false});
            continue;
        }
        const Memory& memory = *own->second.memory;
        if (const Difference exact = differenceOf({name, wanted}, memory, stop); exact.elements > 0)
            run.differences.push_back(
                {name, exact, !findMismatch({name, wanted, toleranceOf(name, wanted.shape)}, memory, stop)});
    }
}

void sumUp(CompareResult& comparison)
{
    Report& whole = comparison.report;
    for (const DeviceRun& run : comparison.runs) {
        whole.status = std::max(whole.status, run.report.status);
        for (Diagnostic each : run.report.diagnostics) {
            if (each.severity == Severity::Error)
                each.message = fmt::format("on {}: {}", run.report.deviceTitle(), each.message);
            merge(whole.diagnostics, {each});
        }
        if (run.parting) {
            whole.status = std::max(whole.status, Status::Mismatch);
            whole.diagnostics.push_back(
                {{}, Severity::Error, fmt::format("on {}: {}", run.report.deviceTitle(), toString(*run.parting))});
        }
        for (const OutputDifference& difference : run.differences) {
            if (difference.isTolerated)
                continue;
            whole.status = std::max(whole.status, Status::Mismatch);
            whole.diagnostics.push_back(
                {{},
                 Severity::Error,
                 fmt::format("on {}, against {}: {}", run.report.deviceTitle(),
                             comparison.runs.at(comparison.reference.value_or(0)).report.deviceTitle(),
                             difference.exact.sentence)});
        }
    }
}

void checkDistancePaths(const CompareRequest& request, const TaskContext& context)
{
    if (request.saveDistances.empty())
        return;
    OutputCheck check = outputCheckFor(request.project, request.devices.at(0), context);
    for (const auto& [data, path] : request.saveDistances) {
        dataNamed(request.project, data);
        check.addOutput(path);
        checkWritable(path);
    }
}

void writeDistances(const CompareRequest& request, CompareResult& comparison)
{
    try {
        std::vector<Output> outputs;
        outputs.reserve(request.saveDistances.size());
        for (const auto& [data, path] : request.saveDistances)
            outputs.push_back({path, distancesOf(comparison, data)});
        append(comparison.report.diagnostics, writeOutputs(outputs));
    } catch (const Error& error) {
        // A file that is missing must be reported even if some device has failed too.
        comparison.report.fail(error);
    }
}

} // namespace

CompareResult runTask(const CompareRequest& request, const TaskContext& context)
{
    const Project& project = request.project;
    const std::vector<Device>& devices = request.devices;
    const RunOptions runOptions = context.quietOptions();
    CompareResult comparison;
    reporting(comparison.report, [&] {
        if (devices.size() < 2)
            refuse({},
                   "a comparison needs two devices, and there is {}. Debian's packages pocl-opencl-icd and "
                   "mesa-opencl-icd (with RUSTICL_ENABLE=llvmpipe) each add one that runs on the CPU.",
                   devices.empty() ? "none" : "only " + devices[0].name);
        checkDistancePaths(request, context);
        Tolerances stated;
        std::optional<Tolerance> ofTuning;
        const auto toleranceOf = [&](const std::string& data, const Shape& shape) {
            return request.tolerance.value_or(
                stated.contains(data) ? stated.at(data) : ofTuning.value_or(usualToleranceOf(shape.element)));
        };
        for (const Device& device : devices) {
            context.onStage("running on " + deviceAtHost(device.name, device.host));
            DeviceRun& run = comparison.runs.emplace_back(DeviceRun{runTwice(project, device, context, stated)});
            throwIfStopped(runOptions.stop);
            if (std::ranges::count_if(devices, [&](const Device& each) {
                    return each.name == device.name && each.host == device.host;
                }) > 1)
                run.report.device += fmt::format(" ({})", comparison.runs.size());
            if (run.report.finished() && comparison.reference) {
                findDifferences(run, comparison.runs[*comparison.reference].report, toleranceOf, runOptions.stop);
                // In a capture, the steps that stand for the host may overwrite a difference.
                const bool mayDiffer = !std::ranges::all_of(run.differences, &OutputDifference::isTolerated) ||
                                       project.root.find(Path{key::program, key::captured});
                if (mayDiffer && run.report.wholeLaunches > 1)
                    run.parting = findPartingLaunch(project, devices[*comparison.reference], device,
                                                    run.report.wholeLaunches, toleranceOf, context);
            } else if (run.report.finished()) {
                comparison.reference = comparison.runs.size() - 1;
                Report ignored; // The project has just run there.
                reporting(ignored, [&] {
                    ofTuning = context.projects.tuningTerms(project, device, ignored, runOptions).tolerance;
                });
            }
        }
        sumUp(comparison);
        if (comparison.reference)
            writeDistances(request, comparison);
    });
    return comparison;
}

Json toJson(const CompareResult& result)
{
    Json devices = Json::array();
    for (size_t i = 0; i < result.runs.size(); ++i) {
        const DeviceRun& run = result.runs[i];
        Json json{{"status", statusName(run.report.status)}, {"result", verdictOf(result, i)}};
        json.update(runJson(run.report, {{"differences", Json::array()}}));
        for (const OutputDifference& each : run.differences)
            json["differences"].push_back({{"data", each.data},
                                           {"count", each.exact.elements},
                                           {"worst_error", each.exact.worstError},
                                           {"worst_ulps", each.exact.worstUlps},
                                           {"first", each.exact.first},
                                           {"tolerated", each.isTolerated}});
        if (const std::optional<PartingLaunch>& parting = run.parting)
            json["first_difference"] = {{"launch", parting->launch},
                                        {"kernel", parting->kernel},
                                        {"data", parting->data},
                                        {"count", parting->exact.elements},
                                        {"first", parting->exact.first}};
        devices.push_back(json);
    }
    return taskJson(result.report, {{"devices", devices}});
}

std::string_view verdictOf(const CompareResult& comparison, size_t run)
{
    const auto& [report, differences, parting] = comparison.runs.at(run);
    if (!report.finished())
        return statusName(report.status);
    if (parting)
        return "differs";
    if (run == comparison.reference || differences.empty())
        return run == comparison.reference ? "reference" : "equal";
    return std::ranges::all_of(differences, &OutputDifference::isTolerated) ? "within tolerance" : "differs";
}

std::string toString(const OutputDifference& difference, const Shape& shape)
{
    const Difference& exact = difference.exact;
    if (exact.worstError == 0)
        return exact.sentence;
    const bool hasReals = std::ranges::any_of(leavesOf(shape.element), isReal, &Leaf::scalar);
    return fmt::format("'{}': {} of {}, by up to {:.6g}{}, first at {}", difference.data, exact.elements,
                       counted(shape.count(), "element"), exact.worstError,
                       hasReals ? fmt::format(" ({} ULP)", exact.worstUlps) : "", coordinatesOf(shape, exact.first));
}

std::string toString(const PartingLaunch& parting)
{
    return fmt::format("the devices part at launch {}, of kernel '{}'{}: {}", parting.launch, parting.kernel,
                       parting.isBisected ? ", as far as a bisection can tell" : "", parting.exact.sentence);
}

Array distancesOf(const CompareResult& comparison, const std::string& data)
{
    const std::map<std::string, Array>& outputs = comparison.runs.at(comparison.reference.value_or(0)).report.outputs;
    if (!outputs.contains(data))
        refuse({}, "'{}' is not among the outputs that were compared.", data);
    const Array& reference = outputs.at(data);
    std::vector<const Array*> others;
    for (const DeviceRun& run : comparison.runs) {
        if (const auto own = run.report.outputs.find(data);
            own != run.report.outputs.end() && own->second.shape == reference.shape)
            others.push_back(&own->second);
    }
    return greatestDistances(reference, others);
}

} // namespace kernlathe
