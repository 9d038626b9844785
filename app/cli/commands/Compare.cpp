#include "app/cli/Commands.h"
#include "core/base/FileWriter.h"
#include "core/base/Refuse.h"
#include "core/compat/DeviceChoice.h"
#include "core/formats/DataWriter.h"
#include "core/tasks/compare/Comparison.h"

namespace kernlathe::cli {
namespace {

std::vector<Device> devicesToCompare(const Options& options, Runner& runner, Console& console)
{
    const DeviceList list = runner.listDevices(options.runOptions);
    console.report(list.failures);
    if (list.devices.empty())
        throw noDevice(list);
    std::vector<Device> devices;
    for (const std::string& wanted : options.devices) {
        const Device& device = chooseDevice(list, wanted);
        if (std::ranges::count(devices, device) > 0)
            refuse({}, "--device names {} twice.", device.name);
        devices.push_back(device);
    }
    if (devices.size() == 1)
        refuse({}, "a comparison needs two devices. Give --device for each, or none for all.");
    return devices.empty() ? list.devices : devices;
}

void showRun(const DeviceComparison& comparison, size_t index, Console& console)
{
    const auto& [report, differences] = comparison.runs[index];
    const Timings& ms = report.timings;
    Json json{{"status", statusName(report.status)}, {"result", verdictOf(comparison, index)}};
    putInJson(report, json);
    json["workarounds"] = toJson(report.workarounds);
    json["tuned"] = report.tuned.isEmpty() ? Json() : toJson(report.tuned);
    json["differences"] = Json::array();
    const std::string times =
        report.finished() ? fmt::format("{:11.3f}{:11.3f}", ms.kernelMs, ms.totalMs) : std::string(22, ' ');
    console.say(fmt::format("{}  {:<18}{}", times, verdictOf(comparison, index), report.device));
    for (const OutputDifference& each : differences) {
        json["differences"].push_back({{"data", each.data},
                                       {"count", each.exact.elements},
                                       {"worst_error", each.exact.worstError},
                                       {"worst_ulps", each.exact.worstUlps},
                                       {"first", each.exact.first},
                                       {"tolerated", each.isTolerated}});
        const Report& reference = comparison.runs.at(comparison.reference.value_or(0)).report;
        console.say(std::string(26, ' ') + toString(each, reference.outputs.at(each.data).shape));
    }
    console.json["devices"].push_back(json);
}

void checkDifferencePaths(Project project, const Options& options, const Device& device, Runner& runner)
{
    if (options.differences.empty())
        return;
    const Outline outline = runner.outline(project, {device}, options.runOptions);
    OutputCheck check = outputCheckOf(project, outline.program.get());
    for (const Assignment& output : options.differences) {
        dataNamed(project, output.name);
        check.addOutput(output.value);
        checkWritable(output.value);
    }
}

} // namespace

Status compare(const Options& options, Runner& runner, Console& console)
{
    console.json = {{"devices", Json::array()}};
    Project project = projectOf(options);
    const std::vector<Device> devices = devicesToCompare(options, runner, console);
    if (const Report inferred = infer(project, options, devices[0], runner, console); inferred.status != Status::Ok) {
        console.report(inferred.diagnostics);
        return inferred.status;
    }
    checkDifferencePaths(project, options, devices[0], runner);

    RunOptions runOptions = options.runOptions;
    runOptions.progress = {};
    const DeviceComparison comparison =
        compareDevices(project, devices, options.tolerance, runner, runOptions,
                       [&](const Device& device) { console.progress("running on " + device.name); });
    console.report(comparison.report.diagnostics);
    if (!comparison.runs.empty())
        console.say(" kernel, ms  total, ms");
    for (size_t i = 0; i < comparison.runs.size(); ++i)
        showRun(comparison, i, console);
    if (comparison.reference && comparison.report.status != Status::Cancelled) {
        std::vector<Output> outputs;
        outputs.reserve(options.differences.size());
        for (const Assignment& output : options.differences)
            outputs.push_back({output.value, distancesOf(comparison, output.name)});
        console.report(writeOutputs(outputs));
    }
    return comparison.report.status;
}

} // namespace kernlathe::cli
