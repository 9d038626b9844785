#pragma once

#include "core/runner/Runner.h"
#include "core/tasks/tune/TuningSpace.h"

namespace kernlathe {

struct Tuning {
    Report report; ///< Ok if there is a winner, which later runs on the device then use.
    TuningTerms::Goal goal = TuningTerms::Goal::Kernel;
    std::vector<Trial> trials; ///< In the order in which they were made. The first is the project as written.
    std::optional<size_t> winner;
    bool isExhaustive = false; ///< The budget left nothing untried.
};

/// Searches the project's `tune` parameters and missing local sizes. A choice counts only if its outputs meet their
/// expectations, and those without one are as the project as written gives them. That first trial always runs to its
/// end; all else ends within the budget. `onTrial` is shown the search after each trial.
Tuning tune(const Project& project, const Device& device, double budgetSeconds, Runner& runner,
            const RunOptions& runOptions, const std::function<void(const Tuning&)>& onTrial);

/// Later runs take the project as written. The report says if the project has a mistake.
Report forgetTuning(const Project& project, const Device& device, Runner& runner, const RunOptions& runOptions);

/// A sentence or two on a search that has a winner.
std::string summaryOf(const Tuning& tuning);

} // namespace kernlathe
