#pragma once

#include "core/tasks/Task.h"

namespace kernlathe {

struct SoakRequest {
    Project project;
    Device device;
    uint64_t runs = 2000;
};

struct SoakResult {
    struct Failure {
        uint64_t run = 0; ///< Counted from 1.
        std::string message;
        bool wasOvercome = false; ///< A workaround cured it, and the soak went on.
    };

    Report report; ///< Of the last run, with the workarounds of all runs.
    uint64_t goodRuns = 0;
    std::optional<Failure> firstFailure;
    std::vector<std::string> metExpectations;
};

/// Runs the project again and again, each time with its transfers, until a run fails in a way that no workaround cures.
/// Each output must meet its expectation or, if it has none, equal that of the first run.
SoakResult runTask(const SoakRequest& request, const TaskContext& context);
Json toJson(const SoakResult& result);

} // namespace kernlathe
