#pragma once

#include "core/tasks/Task.h"
#include "core/tasks/tune/TuningSpace.h"

namespace kernlathe {

struct TuneResult {
    Report report; ///< After a search, it is Ok only if there is a winner, which later runs on the device then use.
    TuningTerms::Goal goal = TuningTerms::Goal::Kernel;
    std::vector<Trial> trials; ///< In the order in which they were made. The first is the project as written.
    std::optional<size_t> winner;
    bool isExhaustive = false; ///< All choices were tried within the budget.
};

struct TuneRequest {
    Project project;
    Device device;
    double budgetSeconds = 30;
    bool forgets = false; ///< Do not search, but drop the winner, so that later runs take the project as written.
    std::function<void(const TuneResult&)> onTrial = [](const TuneResult&) {}; ///< Shown the search after each trial.
};

/// Searches the project's `tune` parameters and its missing local sizes for the fastest choice. A choice counts only if
/// each output meets its expectation or, without one, equals that of the project as written. The trial of the project
/// as written always runs to its end. Everything else ends within the budget.
TuneResult runTask(const TuneRequest& request, const TaskContext& context);
Json toJson(const TuneResult& result);

/// A sentence or two on a search that has a winner.
std::string summaryOf(const TuneResult& tuning);

} // namespace kernlathe
