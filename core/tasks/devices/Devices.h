#pragma once

#include "core/tasks/Task.h"

namespace kernlathe {

struct DevicesRequest {};

struct DevicesResult {
    Report report; ///< It has a warning for each driver that could not be listed, and fails if there is no device.
    DeviceList list;
    std::vector<Diagnostics> warnings; ///< For each device: why the rules rank it last, if they do.
};

/// Lists the devices of all installed drivers, the best first.
DevicesResult runTask(const DevicesRequest& request, const TaskContext& context);
Json toJson(const DevicesResult& result);

/// "3.0" for a version of 300.
std::string versionText(int version);

} // namespace kernlathe
