#pragma once

#include "core/runner/ProjectRunner.h"

#include <nlohmann/json_fwd.hpp>

// A task is something that a user asks for, such as a run or a benchmark. Each has a folder here, whose header
// declares:
//
//     struct XRequest { ... };
//     struct XResult { Report report; ... };
//     XResult runTask(const XRequest& request, const TaskContext& context);
//     Json toJson(const XResult& result);
//
// runTask never throws an Error: the result's report has the status. A request that works on a project on one device
// starts with the members `project` and `device`. The JSON is that of docs/command-line.md.

namespace kernlathe {

using Json = nlohmann::ordered_json;

/// What every task needs from its caller.
struct TaskContext {
    ProjectRunner& projects;
    RunOptions options;
    /// Told what a long task does next, in words such as "warming up". It may be called very often.
    std::function<void(const std::string&)> onStage = [](const std::string&) {};

    Runner& runner() const { return projects.runner(); }

    /// The options for a task of many runs, which reports its own stages instead of each run's progress.
    RunOptions quietOptions() const
    {
        RunOptions quiet = options;
        quiet.progress = {};
        return quiet;
    }

    /// For a task that speaks of the user's own lines.
    TaskContext withoutRewrites() const
    {
        TaskContext plain = *this;
        plain.options.rewrites = false;
        return plain;
    }
};

template <typename Request>
using ResultOf = decltype(runTask(std::declval<const Request&>(), std::declval<const TaskContext&>()));

/// The names of the data that the project has expectations for, if `status` says that all were met.
std::vector<std::string> metExpectations(const Project& project, Status status);

/// Knows all that a run of the project reads, for a task that writes files of its own beside the run's.
OutputCheck outputCheckFor(Project project, const Device& device, const TaskContext& context);

} // namespace kernlathe
