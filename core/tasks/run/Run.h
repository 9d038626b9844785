#pragma once

#include "core/tasks/run/Frame.h"

namespace kernlathe {

/// Files, by the name of their data.
using FilesByData = std::map<std::string, std::string>;

struct RunRequest {
    Project project;
    Device device;
    Wanted wanted; ///< The data to bring back, beside what is saved, printed or expected.
    FilesByData saveAs;

    PlayState start;
    uint64_t frames = 1;               ///< Outputs and expectations are those of the last.
    FilesByData saveFrames;            ///< Written after each frame; see numberedPath().
    bool keepsCopies = false;          ///< See Frame.
    std::optional<uint64_t> stopAfter; ///< A launch of the last frame.

    std::vector<std::string> printed; ///< The data that the JSON is to have.
    FilesByData saveDistances;        ///< For each number's distance from its expectation.
};

struct RunResult {
    Report report; ///< Of the last frame, with the times, the traffic and the remarks of all.
    std::vector<std::string> metExpectations;
    uint64_t frames = 0; ///< Those that have finished.
    PlayState next;
    std::map<std::string, Array> printed;
    std::map<std::string, Difference> mismatches;
};

/// Builds the project, runs its frames, checks its expectations and writes its outputs.
RunResult runTask(const RunRequest& request, const TaskContext& context);
Json toJson(const RunResult& result);

/// "life.png" becomes "life-0012.png".
std::string numberedPath(const std::string& path, uint64_t frame);

} // namespace kernlathe
