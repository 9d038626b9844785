#include "core/tasks/check/Check.h"

#include "app/cli/Command.h"
#include "app/cli/DeviceFlags.h"
#include "app/cli/ProjectFlags.h"
#include "app/cli/Reports.h"
#include "core/base/Text.h"
#include "core/compat/DeviceChoice.h"
#include "core/runner/Simulator.h"

namespace kernlathe::cli {
namespace {

class CheckCommand final : public Command {
public:
    CheckCommand() : Command("check", "Find invalid accesses, races, divergent barriers and uninitialised values") {}

    void addFlags(Flags& flags) override
    {
        m_device.addTo(flags, options);
        m_project.addWithLaunchTo(flags);
        flags.addSwitch("--full", m_request.isFull, "Simulate every work-group, however long it takes");
        flags.addSwitch("--strict", m_isStrict, "Exit with 1 if the check is incomplete");
        flags.noteUse("--timeout", m_request.keepsTimeout);
        flags.addUntuned(options);
    }

    Status run(const TaskContext& context, Console& console) override
    {
        console.json = toJson(CheckResult{{Status::BadInput}});
        m_request.project = m_project.load();
        const auto choose = [&](const DeviceList& list) {
            console.report(list.failures);
            return list.devices.empty() || lowered(m_device.wanted) == "oclgrind" ? findSimulator(context.options)
                                                                                  : chooseDevice(list, m_device.wanted);
        };
        m_request.device = context.runner().openDevice(choose, context.options);
        const CheckResult result = m_project.inferAndRun(m_request, m_request.device, context, console);
        showRemarks(result.report, console);
        if (result.report.finished())
            console.say(summaryOf(result) + (result.isPartial ? " --full simulates all work-groups." : ""));
        return m_isStrict && result.report.finished() && !result.gaps.empty() ? Status::Mismatch : result.report.status;
    }

private:
    DeviceFlags m_device;
    ProjectFlags m_project;
    CheckRequest m_request;
    bool m_isStrict = false;
};

} // namespace

std::unique_ptr<Command> makeCheckCommand()
{
    return std::make_unique<CheckCommand>();
}

} // namespace kernlathe::cli
