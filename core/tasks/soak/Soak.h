#pragma once

#include "core/runner/Runner.h"

namespace kernlathe {

struct SoakResult {
    struct Failure {
        uint64_t run = 0; ///< From 1.
        std::string message;
        bool wasOvercome = false; ///< A workaround cured it, and the soak went on.
    };

    uint64_t goodRuns = 0;
    std::optional<Failure> firstFailure;
    Report report; ///< Of the last run, with the workarounds of all.
};

/// Runs the project again and again, each time with its transfers, until a run fails for good. An output is held to its
/// expectation, or else to what the first run gave. `onRun` is told the number of each run before it starts.
SoakResult soak(const Project& project, const Device& device, uint64_t runs, Runner& runner,
                const RunOptions& runOptions, const std::function<void(uint64_t)>& onRun = {});

} // namespace kernlathe
