#include "app/cli/Command.h"
#include "app/cli/DeviceFlags.h"
#include "app/cli/ProjectFlags.h"
#include "app/cli/Reports.h"
#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/compat/DeviceChoice.h"
#include "core/tasks/tune/Tuner.h"

#include <fmt/core.h>

#include <cmath>

namespace kernlathe::cli {
namespace {

std::string choiceText(const TuneResult& tuning, size_t index)
{
    const Choice& choice = tuning.trials[index].choice;
    if (index > 0 && tuning.winner == index)
        return toString(choice) + " (the winner in turns)";
    return toString(choice) + (index == 0 && !choice.isEmpty() ? " (as written)" : "");
}

/// Shows a choice only if it is the fastest so far, or is not right.
void sayLastTrial(const TuneResult& soFar, double& fastestMs, Console& console)
{
    const Trial& trial = soFar.trials.back();
    const std::string choice = choiceText(soFar, soFar.trials.size() - 1);
    if (!trial.isRight()) {
        console.say(fmt::format("{:>13}  {}: {}", outcomeName(trial), choice, trial.why));
    } else if (trial.ms.median < fastestMs) {
        fastestMs = trial.ms.median;
        console.say(fmt::format("{:10.4f} ms  {}", trial.ms.median, choice));
    }
    console.progress(counted(soFar.trials.size(), "choice") + " tried");
}

void sayWinner(const TuneResult& tuning, bool isWritten, const std::string& path, Console& console)
{
    console.say("The fastest choices:");
    for (size_t place = 1; const size_t index : topTen(tuning))
        console.say(
            fmt::format("{:3}.{:10.4f} ms  {}", place++, tuning.trials[index].ms.median, choiceText(tuning, index)));
    console.say(summaryOf(tuning));
    if (!tuning.flags.empty())
        console.say("As flags: " + tuning.flags);
    if (isWritten)
        console.say(tuning.writable.isEmpty() ? path + " stays as it is."
                                              : fmt::format("Wrote {} into {}.", toString(tuning.writable), path));
}

class TuneCommand final : public Command {
public:
    TuneCommand() : Command("tune", "Find the fastest rewrites, local sizes and tune parameters, for later runs") {}

    void addFlags(Flags& flags) override
    {
        m_device.addTo(flags, options);
        m_project.addWithLaunchTo(flags);
        flags.addSeconds("--budget", m_request.budgetSeconds, "How long to search (default 30)");
        flags.addSwitch("--restart", m_request.restarts, "Do not go on with an earlier search that was cut short");
        flags.addSwitch("--write", m_request.writes, "Put the winner into the project's file");
        flags.addCount("--workers", m_request.workers, 1, 64,
                       "Build so many choices at once (default: one for each core)");
        flags.addSwitch("--no-rewrites", [this] { m_request.rewrites = false; }, "Do not try rewrites of the kernels");
        flags.addSwitch("--diff", m_showsDiff, "Print what the winner's rewrites change");
        flags.addSwitch("--forget", m_request.forgets, "Do not search, but drop the winner");
    }

    Status run(const TaskContext& context, Console& console) override
    {
        console.json = toJson(TuneResult{});
        m_request.project = m_project.load();
        const std::vector<std::vector<Device>> models = groupedByModel(m_device.open(context, console));
        if (models.size() > 1 && m_request.writes)
            refuse({}, "--write takes one winner, but these devices are of {} models. Choose one with --device.",
                   models.size());
        Status worst = Status::Ok;
        Json searches = Json::array();
        for (const std::vector<Device>& devices : models) {
            if (models.size() > 1)
                console.say(
                    fmt::format("On {} ({}):", deviceAtHost(devices[0].name, devices[0].host), devices[0].platform));
            worst = std::max(worst, search(devices, context, console));
            searches.push_back(console.json);
            if (worst == Status::Cancelled)
                break;
        }
        console.json = searches[0];
        searches.erase(0);
        console.json["other_models"] = searches;
        return worst;
    }

private:
    Status search(const std::vector<Device>& devices, const TaskContext& context, Console& console) const
    {
        TuneRequest request = m_request;
        request.device = devices[0];
        request.furtherDevices.assign(devices.begin() + 1, devices.end());
        double fastestMs = HUGE_VAL;
        request.onTrial = [&](const TuneResult& soFar) { sayLastTrial(soFar, fastestMs, console); };
        const TuneResult result = m_project.inferAndRun(request, request.device, context, console);
        showRemarks(result.report, console);
        if (m_showsDiff && !result.diff.empty())
            console.say(trimmed(result.diff));
        if (result.winner)
            sayWinner(result, m_request.writes && result.report.status == Status::Ok, m_project.path, console);
        else if (result.report.status == Status::Ok)
            console.say(fmt::format("Later runs on {} use the project as it is written.", request.device.name));
        return result.report.status;
    }

    SpreadFlags m_device;
    ProjectFlags m_project;
    TuneRequest m_request;
    bool m_showsDiff = false;
};

} // namespace

std::unique_ptr<Command> makeTuneCommand()
{
    return std::make_unique<TuneCommand>();
}

} // namespace kernlathe::cli
