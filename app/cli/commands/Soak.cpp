#include "core/tasks/soak/Soak.h"

#include "app/cli/Commands.h"
#include "core/base/Refuse.h"
#include "core/base/Text.h"

namespace kernlathe::cli {

Status soak(const Options& options, Runner& runner, Console& console)
{
    console.json = {{"runs", 0}, {"first_failure", nullptr}, {"workarounds", Json::array()}};
    Project project = projectOf(options);
    const Device device = chosenDevice(options, runner, console);
    console.json["device"] = device.name;
    if (const std::string warning = runner.knownOf(device).hangWarning; !warning.empty() && !options.isConfirmed) {
        console.report({{{}, Severity::Warning, warning}});
        if (!console.confirm("A hang can cost the desktop its acceleration, or stop the system. Soak anyway?"))
            refuse({}, "{} is listed as hanging, and the soak was not confirmed. Answer y, or give --yes.",
                   device.name);
    }
    if (const Report inferred = infer(project, options, device, runner, console); inferred.status != Status::Ok) {
        console.report(inferred.diagnostics);
        return inferred.status;
    }

    const uint64_t runs = options.runs != 0 ? options.runs : 2000;
    RunOptions runOptions = options.runOptions;
    runOptions.progress = {};
    const SoakResult result = kernlathe::soak(project, device, runs, runner, runOptions, [&](uint64_t run) {
        console.progress(fmt::format("run {} of {}", run, runs));
    });
    console.report(result.report.diagnostics);
    showWorkarounds(result.report, console);
    console.json["runs"] = result.goodRuns;
    if (const auto& failure = result.firstFailure) {
        console.json["first_failure"] = {
            {"run", failure->run}, {"message", failure->message}, {"overcome", failure->wasOvercome}};
        console.say(fmt::format("The first failure was in run {}: {}{}", failure->run, failure->message,
                                failure->wasOvercome ? " A workaround overcame it." : ""));
    }
    console.say(fmt::format("{} of {} were right on {}.", result.goodRuns, counted(runs, "run"), device.name));
    showExpectations(project, result.report.status, console);
    return result.report.status;
}

} // namespace kernlathe::cli
