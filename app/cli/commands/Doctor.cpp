#include "core/tasks/doctor/Doctor.h"

#include "app/cli/Command.h"
#include "app/cli/DeviceFlags.h"
#include "core/base/Text.h"

#include <fmt/core.h>

namespace kernlathe::cli {
namespace {

void sayDiagnosis(const DoctorResult& result, Console& console)
{
    const Findings& findings = result.diagnosis.findings;
    console.say("Probed: " + joined({findings.probed.begin(), findings.probed.end()}) + ".");
    if (!result.diagnosis.hangWarning.empty())
        console.say("Pins were not probed, since a loop of transfers may hang this driver.");
    for (const auto& [workaround, decision] : result.needed)
        console.say(fmt::format("\n{}: {}\n    Needed because {}", idOf(workaround), infoOf(workaround).remedy,
                                decision.reason));
    if (result.needed.empty())
        console.say("It needs no workaround.");
    if (!result.inReserve.empty())
        console.say("");
    for (const auto& [workaround, decision] : result.inReserve)
        console.say(
            fmt::format("{} is in reserve for very large sizes, because {}", idOf(workaround), decision.reason));
    if (findings.loopCap != 0)
        console.say(fmt::format("\nThis driver silently stops looping once a work-item's loops have made {} iterations "
                                "in total. There is no workaround. Kernels that may loop so long get a warning.",
                                findings.loopCap));
}

class DoctorCommand final : public Command {
public:
    DoctorCommand() : Command("doctor", "Probe a device, and say which workarounds it needs and why") {}

    void addFlags(Flags& flags) override
    {
        m_device.addTo(flags, options);
        flags.addSwitch("--forget", m_request.forgets, "Also forget what was learnt from failed runs");
    }

    Status run(const TaskContext& context, Console& console) override
    {
        console.json = toJson(DoctorResult{});
        const Device& device = m_request.device = m_device.open(context, console);
        console.say(fmt::format("{} on {}, driver {}", device.name, device.platform, device.driver));
        const DoctorResult result = runTask(m_request, context);
        console.json = toJson(result);
        console.report(result.report.diagnostics);
        if (result.report.status == Status::Ok)
            sayDiagnosis(result, console);
        return result.report.status;
    }

private:
    DeviceFlags m_device;
    DoctorRequest m_request;
};

} // namespace

std::unique_ptr<Command> makeDoctorCommand()
{
    return std::make_unique<DoctorCommand>();
}

} // namespace kernlathe::cli
