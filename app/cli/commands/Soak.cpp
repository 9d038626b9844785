#include "core/tasks/soak/Soak.h"

#include "app/cli/Command.h"
#include "app/cli/DeviceFlags.h"
#include "app/cli/ProjectFlags.h"
#include "app/cli/Reports.h"
#include "core/base/Refuse.h"
#include "core/base/Text.h"

#include <fmt/core.h>

namespace kernlathe::cli {
namespace {

class SoakCommand final : public Command {
public:
    SoakCommand() : Command("soak", "Repeat a run with its transfers, and report the first failure") {}

    void addFlags(Flags& flags) override
    {
        m_device.addTo(flags, options);
        m_project.addWithLaunchTo(flags);
        flags.addCount("--runs", m_request.runs, 1, UINT64_MAX, "How often (default 2000)");
        flags.addSwitch("-y,--yes", m_isConfirmed, "Do not ask first on a driver that is known to hang");
    }

    Status run(const TaskContext& context, Console& console) override
    {
        console.json = toJson(SoakResult{});
        m_request.project = m_project.load();
        m_request.device = m_device.open(context, console);
        console.json["device"] = m_request.device.name;
        confirmIfRisky(context.runner(), console);
        const SoakResult result = m_project.inferAndRun(m_request, m_request.device, context, console);
        console.report(result.report.diagnostics);
        showWorkarounds(result.report, console);
        if (const auto& failure = result.firstFailure)
            console.say(fmt::format("The first failure was in run {}: {}{}", failure->run, failure->message,
                                    failure->wasOvercome ? " A workaround overcame it." : ""));
        console.say(fmt::format("{} of {} were right on {}.", result.goodRuns, counted(m_request.runs, "run"),
                                m_request.device.name));
        showMetExpectations(result.metExpectations, console);
        return result.report.status;
    }

private:
    void confirmIfRisky(Runner& runner, Console& console) const
    {
        const std::string warning = runner.diagnose(m_request.device).hangWarning;
        if (warning.empty() || m_isConfirmed)
            return;
        console.report({{{}, Severity::Warning, warning}});
        if (!console.confirm(
                "A hang can turn off the desktop's graphics acceleration, or freeze the system. Soak anyway?"))
            refuse({}, "{} is known to hang, and the soak was not confirmed. Answer y, or give --yes.",
                   m_request.device.name);
    }

    DeviceFlags m_device;
    ProjectFlags m_project;
    SoakRequest m_request;
    bool m_isConfirmed = false;
};

} // namespace

std::unique_ptr<Command> makeSoakCommand()
{
    return std::make_unique<SoakCommand>();
}

} // namespace kernlathe::cli
