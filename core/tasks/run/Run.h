#pragma once

#include "core/tasks/Task.h"

namespace kernlathe {

struct RunRequest {
    Project project;
    Device device;
    Wanted wanted;                             ///< The data to bring back, beside what is saved or expected.
    std::map<std::string, std::string> saveAs; ///< Files to write, by the name of their data.
};

struct RunResult {
    Report report;
    std::vector<std::string> metExpectations;
};

/// Builds the project, runs it once, checks its expectations and writes its outputs.
RunResult runTask(const RunRequest& request, const TaskContext& context);
Json toJson(const RunResult& result);

} // namespace kernlathe
