#include "core/tasks/devices/Devices.h"

#include "core/compat/DeviceChoice.h"
#include "core/tasks/ReportJson.h"

#include <fmt/core.h>

namespace kernlathe {

DevicesResult runTask(const DevicesRequest& /*request*/, const TaskContext& context)
{
    DevicesResult result;
    reporting(result.report, [&] {
        result.list = context.runner().listDevices(context.options);
        result.report.diagnostics = result.list.failures;
        for (const Device& device : result.list.devices) {
            Diagnostics& warnings = result.warnings.emplace_back();
            Report ignored; // A mistake in the user's rules is among the list's failures already.
            reporting(ignored, [&] { warnings = context.runner().diagnose(device).warnings; });
        }
        if (result.list.devices.empty())
            throw noDevice(result.list);
    });
    return result;
}

Json toJson(const DevicesResult& result)
{
    Json all = Json::array();
    for (const Device& device : result.list.devices)
        all.push_back({{"index", all.size()},
                       {"name", device.name},
                       {"host", hostName(device.host)},
                       {"system", device.system},
                       {"platform", device.platform},
                       {"type", nameOf(device.type)},
                       {"driver", device.driver},
                       {"address_bits", device.addressBits},
                       {"opencl", versionText(device.version)},
                       {"compute_units", device.computeUnits},
                       {"global_bytes", device.globalBytes},
                       {"max_allocation_bytes", device.allocationBytes},
                       {"local_bytes", device.localBytes},
                       {"constant_bytes", device.constantBytes},
                       {"max_group_size", device.groupSize},
                       {"images", device.hasImages},
                       {"extensions", device.extensions}});
    return taskJson(result.report, {{"devices", all}});
}

std::string versionText(int version)
{
    return fmt::format("{}.{}", version / 100, version / 10 % 10);
}

} // namespace kernlathe
