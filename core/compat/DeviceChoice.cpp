#include "core/compat/DeviceChoice.h"

#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/model/Number.h"

#include <algorithm>
#include <tuple>

namespace kernlathe {
namespace {

bool mentions(const Device& device, std::string_view lowerText)
{
    // PoCL has its usual name only in the platform's version.
    return lowered(fmt::format("{}\n{}\n{}", device.name, device.platform, device.platformVersion)).find(lowerText) !=
           std::string::npos;
}

auto rankOf(const Device& device, const Rules& rules)
{
    const bool lastResort = mentions(device, "oclgrind") || !warningsAbout(device, rules).empty();
    // A graphics card outruns a GPU that shares the host's memory, and a native CPU runtime a software rasteriser.
    const bool slowerOfItsType =
        device.type == DeviceType::Cpu ? mentions(device, "llvmpipe") : device.sharesHostMemory;
    return std::tuple(lastResort, device.type, slowerOfItsType, ~device.computeUnits);
}

} // namespace

void rankDevices(std::vector<Device>& devices, const Rules& rules)
{
    std::ranges::stable_sort(devices, {}, [&](const Device& device) { return rankOf(device, rules); });
}

Diagnostics warningsAbout(const Device& device, const Rules& rules)
{
    Diagnostics warnings;
    for (const Rule& rule : rules) {
        if (rule.lastResort && rule.matches(device))
            warnings.push_back(
                {{}, Severity::Warning, fmt::format("{} is ranked last: {}", device.name, rule.account())});
    }
    return warnings;
}

Error noDevice(const DeviceList& list)
{
    if (list.failures.empty())
        return {Status::BadInput, "no OpenCL device was found. Install your GPU's OpenCL driver, or PoCL to run on "
                                  "the CPU (Debian's package pocl-opencl-icd)."};
    return {Status::DeviceError, "no OpenCL device was found, because no installed driver could be listed. Repair the "
                                 "driver, or install PoCL to run on the CPU (Debian's package pocl-opencl-icd)."};
}

const Device& chooseDevice(const DeviceList& list, std::string_view wanted)
{
    if (list.devices.empty())
        throw noDevice(list);
    wanted = trimmed(wanted);
    // Longer numbers are parts of names, such as "4090".
    if (!wanted.empty() && wanted.size() <= 2 && std::ranges::all_of(wanted, isDigit)) {
        if (const uint64_t index = parseNumber(wanted).value_or(Number{}).bits; index < list.devices.size())
            return list.devices[index];
    } else {
        for (const Device& device : list.devices) {
            if (mentions(device, lowered(wanted)))
                return device;
        }
    }
    std::vector<std::string> names;
    names.reserve(list.devices.size());
    for (const Device& device : list.devices)
        names.push_back(fmt::format("{}: {} ({})", names.size(), device.name, device.platform));
    refuse({}, "no device matches '{}'. The devices are {}.", wanted, joined(names, "; "));
}

} // namespace kernlathe
