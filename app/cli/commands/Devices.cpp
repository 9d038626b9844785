#include "app/cli/Commands.h"
#include "core/compat/DeviceChoice.h"

#include <fmt/core.h>

namespace kernlathe::cli {

Status devices(const Options& options, Runner& runner, Console& console)
{
    Json& all = console.json["devices"] = Json::array();
    const DeviceList list = runner.listDevices(options.runOptions);
    for (const Device& device : list.devices) {
        const std::string version = fmt::format("{}.{}", device.version / 100, device.version / 10 % 10);
        console.say(fmt::format("{}: {}\n   {} on {}, OpenCL {}, driver {}\n   {} compute units, {} address bits, "
                                "work-groups of up to {}, {}",
                                all.size(), device.name, nameOf(device.type), device.platform, version, device.driver,
                                device.computeUnits, device.addressBits, device.groupSize,
                                device.hasImages ? "images" : "no images"));
        console.say(fmt::format("   memory {} MiB, largest allocation {} MiB, local {} KiB, constant {} KiB",
                                device.globalBytes / limits::MiB, device.allocationBytes / limits::MiB,
                                device.localBytes / limits::KiB, device.constantBytes / limits::KiB));
        Report ignored; // A mistake in the user's rules is among the list's failures.
        reporting(ignored, [&] {
            for (const Diagnostic& warning : runner.knownOf(device).warnings)
                console.say("   " + warning.message);
        });
        all.push_back({{"index", all.size()},
                       {"name", device.name},
                       {"platform", device.platform},
                       {"type", nameOf(device.type)},
                       {"driver", device.driver},
                       {"address_bits", device.addressBits},
                       {"opencl", version},
                       {"compute_units", device.computeUnits},
                       {"global_bytes", device.globalBytes},
                       {"max_allocation_bytes", device.allocationBytes},
                       {"local_bytes", device.localBytes},
                       {"constant_bytes", device.constantBytes},
                       {"max_group_size", device.groupSize},
                       {"images", device.hasImages},
                       {"extensions", device.extensions}});
    }
    console.report(list.failures);
    if (list.devices.empty())
        throw noDevice(list);
    return Status::Ok;
}

Device chosenDevice(const Options& options, Runner& runner, Console& console)
{
    const auto choose = [&](const DeviceList& list) {
        console.report(list.failures);
        return chooseDevice(list, options.device);
    };
    return runner.openDevice(choose, options.runOptions);
}

} // namespace kernlathe::cli
