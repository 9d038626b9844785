#include "app/cli/Commands.h"
#include "core/tasks/tune/Tuner.h"

#include <fmt/core.h>

namespace kernlathe::cli {
namespace {

Json trialJson(const Trial& trial)
{
    Json json = toJson(trial.choice);
    json["result"] = outcomeName(trial);
    json["ms"] = trial.outcome == Trial::Outcome::Right ? Json(trial.ms.median) : Json();
    json["reason"] = trial.why;
    return json;
}

void sayTrial(const Trial& trial, bool isFirst, Console& console)
{
    const std::string choice = toString(trial.choice) + (isFirst && !trial.choice.isEmpty() ? " (as written)" : "");
    if (trial.outcome == Trial::Outcome::Right)
        console.say(fmt::format("{:10.4f} ms  {}", trial.ms.median, choice));
    else
        console.say(fmt::format("{:>13}  {}: {}", outcomeName(trial), choice, trial.why));
}

} // namespace

Status tune(const Options& options, Runner& runner, Console& console)
{
    console.json = {{"winner", nullptr}, {"candidates", Json::array()}, {"workarounds", Json::array()}};
    Project project = projectOf(options);
    const Device device = chosenDevice(options, runner, console);
    console.json["device"] = device.name;
    Tuning tuning{infer(project, options, device, runner, console)};
    if (tuning.report.status == Status::Ok && options.forgets) {
        tuning.report = forgetTuning(project, device, runner, options.runOptions);
    } else if (tuning.report.status == Status::Ok) {
        tuning = kernlathe::tune(
            project, device, options.budgetSeconds, runner, options.runOptions,
            [&](const Tuning& soFar) { sayTrial(soFar.trials.back(), soFar.trials.size() == 1, console); });
        console.json["goal"] = goalNames.at(static_cast<size_t>(tuning.goal));
        console.json["exhaustive"] = tuning.isExhaustive;
    }
    for (const Trial& trial : tuning.trials)
        console.json["candidates"].push_back(trialJson(trial));
    showRemarks(tuning.report, console);
    if (tuning.winner) {
        console.json["winner"] = trialJson(tuning.trials[*tuning.winner]);
        console.say(summaryOf(tuning));
    } else if (tuning.report.status == Status::Ok) {
        console.say(fmt::format("Later runs on {} take the project as written.", device.name));
    }
    return tuning.report.status;
}

} // namespace kernlathe::cli
