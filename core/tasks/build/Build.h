#pragma once

#include "core/tasks/Task.h"

namespace kernlathe {

struct BuildRequest {
    Project project;
    Device device;
};

struct BuildResult {
    Report report; ///< With the driver's image formats, and its assembly where it gives that.
};

/// Has the driver build the project's program. Nothing is launched.
BuildResult runTask(const BuildRequest& request, const TaskContext& context);
Json toJson(const BuildResult& result);

} // namespace kernlathe
