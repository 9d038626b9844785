#include "core/tasks/check/Check.h"

#include "app/cli/Commands.h"
#include "core/base/Text.h"
#include "core/compat/DeviceChoice.h"
#include "core/runner/Simulator.h"

namespace kernlathe::cli {

Status check(const Options& options, Runner& runner, Console& console)
{
    console.json = {{"faults", Json::array()}, {"complete", false}, {"left_out", ""}, {"not_checked", Json::array()}};
    Project project = projectOf(options);
    const auto choose = [&](const DeviceList& list) {
        console.report(list.failures);
        return list.devices.empty() || lowered(options.device) == "oclgrind" ? findSimulator(options.runOptions)
                                                                             : chooseDevice(list, options.device);
    };
    const Device device = runner.openDevice(choose, options.runOptions);
    console.json["device"] = device.name;
    Check result{infer(project, options, device, runner, console)};
    if (result.report.status == Status::Ok) {
        RunOptions runOptions = options.runOptions;
        if (options.isFull && !options.hasTimeout)
            runOptions.timeoutSeconds = fullCheckSeconds;
        result = kernlathe::check(project, device, options.isFull, runner, runOptions);
    }
    showRemarks(result.report, console);
    for (const Fault& fault : result.faults)
        console.json["faults"].push_back({{"kind", nameOf(fault.kind)},
                                          {"file", fault.place.file},
                                          {"line", fault.place.line},
                                          {"column", fault.place.column},
                                          {"kernel", fault.kernel},
                                          {"data", fault.data.empty() ? Json() : Json(fault.data)},
                                          {"index", fault.index ? Json(*fault.index) : Json()},
                                          {"work_item", fault.workItem},
                                          {"count", fault.count}});
    if (!result.report.finished())
        return result.report.status;
    console.json["complete"] = result.gaps.empty();
    console.json["left_out"] = leftOutOf(result);
    for (const Gap& gap : result.gaps)
        console.json["not_checked"].push_back({{"reason", nameOf(gap.reason)},
                                               {"message", gap.sentence},
                                               {"file", gap.place.file},
                                               {"line", gap.place.line}});
    console.say(summaryOf(result) + (result.isPartial ? " --full checks all work-groups." : ""));
    return result.report.status;
}

} // namespace kernlathe::cli
