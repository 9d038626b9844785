#include "core/compat/DeviceChoice.h"

#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/compat/Findings.h"
#include "core/model/Number.h"
#include "core/model/Report.h"

#include <algorithm>
#include <set>
#include <tuple>

namespace kernlathe {
namespace {

bool mentions(const Device& device, std::string_view lowerText)
{
    // PoCL has its usual name only in the platform's version.
    return lowered(fmt::format("{}\n{}\n{}", device.name, device.platform, device.platformVersion)).find(lowerText) !=
           std::string::npos;
}

bool fits(const Device& device, std::string_view wanted, const DeviceList& list)
{
    const auto isThere = [&](const Device& each) { return hostName(each.host) == wanted; };
    return std::ranges::any_of(list.devices, isThere) ? isThere(device) : mentions(device, lowered(wanted));
}

/// Longer numbers are parts of names, such as "4090".
bool isIndex(std::string_view wanted)
{
    return !wanted.empty() && wanted.size() <= 2 && std::ranges::all_of(wanted, isDigit);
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
    if (isIndex(wanted)) {
        if (const uint64_t index = parseNumber(wanted).value_or(Number{}).bits; index < list.devices.size())
            return list.devices[index];
    } else {
        for (const Device& device : list.devices) {
            if (fits(device, wanted, list))
                return device;
        }
    }
    std::vector<std::string> names;
    names.reserve(list.devices.size());
    for (const Device& device : list.devices)
        names.push_back(
            fmt::format("{}: {} ({})", names.size(), deviceAtHost(device.name, device.host), device.platform));
    refuse({}, "no device matches '{}'. The devices are {}.", wanted, joined(names, "; "));
}

std::vector<Device> chooseDevices(const DeviceList& list, const std::vector<std::string>& wanted)
{
    std::vector<Device> chosen;
    for (const std::string& text : wanted.empty() ? std::vector<std::string>{""} : wanted) {
        const Device& best = chooseDevice(list, text);
        std::set<std::string> hosts;
        for (const Device& device : list.devices) {
            const bool isMeant = isIndex(trimmed(text)) ? &device == &best : fits(device, trimmed(text), list);
            if (isMeant && hosts.insert(device.host).second && std::ranges::count(chosen, device) == 0)
                chosen.push_back(device);
        }
    }
    return chosen;
}

std::vector<Device> devicesToCompare(const DeviceList& list, const std::vector<std::string>& wanted)
{
    if (list.devices.empty())
        throw noDevice(list);
    std::vector<Device> devices;
    for (const std::string& text : wanted) {
        for (const Device& device : chooseDevices(list, {text})) {
            if (std::ranges::count(devices, device) > 0)
                refuse({}, "{} is named twice.", deviceAtHost(device.name, device.host));
            devices.push_back(device);
        }
    }
    if (devices.size() == 1)
        refuse({}, "a comparison needs two devices. Name each of them, or none for all.");
    return devices.empty() ? list.devices : devices;
}

std::vector<std::vector<Device>> groupedByModel(const std::vector<Device>& devices)
{
    const auto modelOf = [](const Device& device) { return std::pair(fingerprintOf(device), device.computeUnits); };
    std::vector<std::vector<Device>> groups;
    for (const Device& device : devices) {
        const auto group =
            std::ranges::find(groups, modelOf(device), [&](const auto& each) { return modelOf(each[0]); });
        (group != groups.end() ? *group : groups.emplace_back()).push_back(device);
    }
    return groups;
}

} // namespace kernlathe
