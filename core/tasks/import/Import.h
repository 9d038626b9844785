#pragma once

#include "core/tasks/capture/Capture.h"

namespace kernlathe {

struct ImportRequest {
    std::string path; ///< One capture of the Intercept Layer, or a folder that has some below it.
    std::string folder;
};

struct ImportResult {
    Report report; ///< It fails if no project could be made.
    CapturedProjects projects;
};

ImportResult runTask(const ImportRequest& request, const TaskContext& context);
Json toJson(const ImportResult& result);

} // namespace kernlathe
