#include "core/tasks/devices/Devices.h"

#include "app/cli/Command.h"
#include "core/base/Limits.h"
#include "core/base/Text.h"

#include <fmt/core.h>

namespace kernlathe::cli {
namespace {

void sayDevice(size_t index, const Device& device, Console& console)
{
    console.say(fmt::format("{}: {}\n   {} on {}, OpenCL {}, driver {}\n   {}, {} address bits, "
                            "work-groups of up to {}, {}",
                            index, deviceAtHost(device.name, device.host), nameOf(device.type), device.platform,
                            versionText(device.version), device.driver, counted(device.computeUnits, "compute unit"),
                            device.addressBits, device.groupSize, device.hasImages ? "images" : "no images"));
    console.say(fmt::format("   memory {} MiB, largest allocation {} MiB, local {} KiB, constant {} KiB",
                            device.globalBytes / limits::MiB, device.allocationBytes / limits::MiB,
                            device.localBytes / limits::KiB, device.constantBytes / limits::KiB));
}

class DevicesCommand final : public Command {
public:
    DevicesCommand() : Command("devices", "List devices, their limits, and drivers that failed to load") {}

    void addFlags(Flags& flags) override
    {
        flags.addHosts(options);
        options.skipsFailedHosts = true;
    }

    Status run(const TaskContext& context, Console& console) override
    {
        const DevicesResult result = runTask(DevicesRequest{}, context);
        console.json = toJson(result);
        for (size_t i = 0; i < result.list.devices.size(); ++i) {
            sayDevice(i, result.list.devices[i], console);
            for (const Diagnostic& warning : result.warnings.at(i))
                console.say("   " + warning.message);
        }
        console.report(result.report.diagnostics);
        return result.report.status;
    }
};

} // namespace

std::unique_ptr<Command> makeDevicesCommand()
{
    return std::make_unique<DevicesCommand>();
}

} // namespace kernlathe::cli
