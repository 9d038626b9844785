#pragma once

#include "core/compat/Rules.h"

namespace kernlathe {

/// Puts the best device first: GPUs, then accelerators, then CPUs, and last simulators and drivers known to miscompute.
void rankDevices(std::vector<Device>& devices, const Rules& rules);

/// Why the rules make the device a last resort, if they do.
Diagnostics warningsAbout(const Device& device, const Rules& rules);

/// The device at that index, or the best whose name or platform has that text in any letter case, or whose host has
/// that name; for no text, the best of all. Throws an Error that lists the devices, or says what to install.
const Device& chooseDevice(const DeviceList& list, std::string_view wanted);

/// For a task that spreads its work. An index names one device, and any other text the best that it fits on each host.
/// Without any, each host gives its best.
std::vector<Device> chooseDevices(const DeviceList& list, const std::vector<std::string>& wanted);

/// Those that the texts choose, as above, or else all. Throws an Error if they choose only one, or one twice.
std::vector<Device> devicesToCompare(const DeviceList& list, const std::vector<std::string>& wanted);

/// The devices in groups, within which times can be compared: those of one model under one driver.
std::vector<std::vector<Device>> groupedByModel(const std::vector<Device>& devices);

/// Why the list is empty, and what to do about it.
Error noDevice(const DeviceList& list);

} // namespace kernlathe
