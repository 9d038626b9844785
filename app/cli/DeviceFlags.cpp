#include "app/cli/DeviceFlags.h"

#include "core/compat/DeviceChoice.h"

namespace kernlathe::cli {

void DeviceFlags::addTo(Flags& flags, RunOptions& options)
{
    flags.addText("--device", "TEXT", wanted, "An index, or part of a platform's or device's name");
    flags.addHosts(options);
    flags.addWorkarounds(options);
}

Device DeviceFlags::open(const TaskContext& context, Console& console) const
{
    const auto choose = [&](const DeviceList& list) {
        console.report(list.failures);
        return chooseDevice(list, wanted);
    };
    return context.runner().openDevice(choose, context.options);
}

void SpreadFlags::addTo(Flags& flags, RunOptions& options)
{
    flags.addTexts("--device", "TEXT", wanted, "An index, or part of a name. Repeat it to use several devices");
    flags.addHosts(options);
    flags.addWorkarounds(options);
    options.skipsFailedHosts = true;
}

std::vector<Device> SpreadFlags::open(const TaskContext& context, Console& console) const
{
    std::vector<Device> devices;
    const auto choose = [&](const DeviceList& list) {
        console.report(list.failures);
        devices = chooseDevices(list, wanted);
        return devices.at(0);
    };
    context.runner().openDevice(choose, context.options);
    return devices;
}

} // namespace kernlathe::cli
