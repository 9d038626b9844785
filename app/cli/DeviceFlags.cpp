#include "app/cli/DeviceFlags.h"

#include "core/compat/DeviceChoice.h"

namespace kernlathe::cli {

void DeviceFlags::addTo(Flags& flags, RunOptions& options)
{
    flags.addText("--device", "TEXT", wanted, "An index, or part of a platform's or device's name");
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

} // namespace kernlathe::cli
