#include "app/cli/Command.h"
#include "app/cli/DeviceFlags.h"
#include "app/cli/ProjectFlags.h"
#include "app/cli/Reports.h"
#include "core/tasks/tune/Tuner.h"

#include <fmt/core.h>

namespace kernlathe::cli {
namespace {

void sayTrial(const Trial& trial, bool isFirst, Console& console)
{
    const std::string choice = toString(trial.choice) + (isFirst && !trial.choice.isEmpty() ? " (as written)" : "");
    if (trial.outcome == Trial::Outcome::Right)
        console.say(fmt::format("{:10.4f} ms  {}", trial.ms.median, choice));
    else
        console.say(fmt::format("{:>13}  {}: {}", outcomeName(trial), choice, trial.why));
}

class TuneCommand final : public Command {
public:
    TuneCommand() : Command("tune", "Find the fastest local sizes and tune parameters, for later runs") {}

    void addFlags(Flags& flags) override
    {
        m_device.addTo(flags, options);
        m_project.addWithLaunchTo(flags);
        flags.addSeconds("--budget", m_request.budgetSeconds, "How long to search (default 30)");
        flags.addSwitch("--forget", m_request.forgets, "Do not search, but drop the winner");
    }

    Status run(const TaskContext& context, Console& console) override
    {
        console.json = toJson(TuneResult{});
        m_request.project = m_project.load();
        m_request.device = m_device.open(context, console);
        m_request.onTrial = [&](const TuneResult& soFar) {
            sayTrial(soFar.trials.back(), soFar.trials.size() == 1, console);
        };
        const TuneResult result = m_project.inferAndRun(m_request, m_request.device, context, console);
        showRemarks(result.report, console);
        if (result.winner)
            console.say(summaryOf(result));
        else if (result.report.status == Status::Ok)
            console.say(fmt::format("Later runs on {} use the project as it is written.", m_request.device.name));
        return result.report.status;
    }

private:
    DeviceFlags m_device;
    ProjectFlags m_project;
    TuneRequest m_request;
};

} // namespace

std::unique_ptr<Command> makeTuneCommand()
{
    return std::make_unique<TuneCommand>();
}

} // namespace kernlathe::cli
