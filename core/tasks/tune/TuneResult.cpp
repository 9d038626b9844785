// How the result of a search is shown.
#include "core/base/Text.h"
#include "core/tasks/ReportJson.h"
#include "core/tasks/tune/Tuner.h"

#include <fmt/core.h>

namespace kernlathe {
namespace {

Json trialJson(const Trial& trial)
{
    Json json = toJson(trial.choice);
    json["result"] = outcomeName(trial);
    json["ms"] = trial.isRight() ? Json(trial.ms.median) : Json();
    json["reason"] = trial.why;
    return json;
}

std::string scopeOf(const TuneResult& tuning)
{
    std::string text = fmt::format("{} of {} gave the right output", ranking(tuning.trials).size(),
                                   counted(tuning.trials.size(), "choice"));
    if (tuning.resumed > 0)
        text += fmt::format(" ({} were tried by an earlier search)", tuning.resumed);
    if (tuning.ruledOut.count > 0)
        text += fmt::format(", and require rules out {}{} more", tuning.ruledOut.isEstimate ? "about " : "",
                            tuning.ruledOut.count);
    return text + (tuning.isExhaustive ? "." : ". The budget ended before all were tried: tune again to go on.");
}

} // namespace

std::optional<double> TuneResult::gain() const
{
    if (winner == 0)
        return 1;
    return winner && ratio ? std::optional(ratio->value) : std::nullopt;
}

std::vector<size_t> topTen(const TuneResult& tuning)
{
    std::vector<size_t> best = ranking(tuning.trials);
    best.resize(std::min<size_t>(best.size(), 10));
    return best;
}

Json toJson(const TuneResult& result)
{
    const std::optional<double> gain = result.gain();
    Json json{
        {"winner", result.winner ? trialJson(result.trials.at(*result.winner)) : Json()},
        {"gain", gain ? Json(*gain) : Json()},
        {"gain_interval", result.winner > 0 && result.ratio ? Json{result.ratio->low, result.ratio->high} : Json()},
        {"flags", result.flags},
        {"diff", result.diff},
        {"top", Json::array()},
        {"candidates", Json::array()},
        {"ruled_out", result.ruledOut.count},
        {"ruled_out_is_estimate", result.ruledOut.isEstimate},
        {"resumed", result.resumed},
        {"workers", result.workers},
        {"goal", goalNames.at(static_cast<size_t>(result.goal))},
        {"exhaustive", result.isExhaustive}};
    for (const size_t index : topTen(result))
        json["top"].push_back(trialJson(result.trials[index]));
    for (const Trial& trial : result.trials)
        json["candidates"].push_back(trialJson(trial));
    return taskJson(result.report, deviceJson(result.report, json));
}

std::string summaryOf(const TuneResult& tuning)
{
    const Trial& winner = tuning.trials.at(tuning.winner.value_or(0));
    const std::optional<Ratio>& ratio = tuning.ratio;
    if (tuning.winner.value_or(0) == 0) {
        const std::string nearest =
            ratio ? fmt::format(" The best other choice is {:.2f} to {:.2f} times as fast.", ratio->low, ratio->high)
                  : "";
        return fmt::format("Nothing beats the project as written, at {:.4g} ms.{} {}", winner.ms.median, nearest,
                           scopeOf(tuning));
    }
    const std::string gain = ratio ? fmt::format("{:.2f} times as fast as the project as written ({:.2f} to {:.2f}). ",
                                                 ratio->value, ratio->low, ratio->high)
                                   : "";
    return fmt::format("{}Later runs use {}: {:.4g} ms. {}", gain, toString(winner.choice), winner.ms.median,
                       scopeOf(tuning));
}

} // namespace kernlathe
