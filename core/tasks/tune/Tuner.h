#pragma once

#include "core/statistics/Ratio.h"
#include "core/tasks/Task.h"
#include "core/tasks/tune/TuningSpace.h"

namespace kernlathe {

struct TuneResult {
    Report report; ///< After a search, it is Ok only if there is a winner, which later runs on the device then use.
    TuningTerms::Goal goal = TuningTerms::Goal::Kernel;
    std::vector<Trial> trials; ///< In the order in which they were made. The first is the project as written.
    size_t resumed = 0;        ///< So many after the first are from an earlier search.
    TuningSpace::RuledOut ruledOut;
    uint64_t workers = 1;
    bool isExhaustive = false; ///< All choices have been tried.

    std::optional<size_t> winner; ///< 0 if nothing beats the project as written.
    /// The time of the project as written over that of the best other choice, if the two were timed in turns.
    std::optional<Ratio> ratio;
    Choice writable;   ///< See writablePart.
    std::string flags; ///< The program's defines under the winner.
    std::string diff;  ///< What its rewrites change in the one text that the driver gets.

    /// 1 if the project as written wins. Unset if that is not right.
    std::optional<double> gain() const;
};

struct TuneRequest {
    Project project;
    Device device;
    double budgetSeconds = 30;
    bool forgets = false; ///< Do not search, but drop the winner, so that later runs take the project as written.
    std::function<void(const TuneResult&)> onTrial = [](const TuneResult&) {}; ///< Shown the search after each trial.
    bool restarts = false; ///< Do not go on with a search that its budget or the user has ended.
    bool writes = false;   ///< Put the winner into the project's file.
    uint64_t workers = 0;  ///< That build at the same time. 0 for as many as the machine can afford.
    bool rewrites = true;  ///< Try rewrites of the kernels too.
    /// They share the search, and one takes over if the host of `device` is cut off. All must be of its model.
    std::vector<Device> furtherDevices;
};

/// Searches the project's `tune` parameters, its missing local sizes and rewrites of its kernels for the fastest
/// choice. A choice counts only if each output meets its expectation or, without one, equals that of the project as
/// written. It wins only if it beats that project when the two are timed in turns. The first trial, and the first pairs
/// of those turns, always run to their end. Everything else ends within the budget.
TuneResult runTask(const TuneRequest& request, const TaskContext& context);

Json toJson(const TuneResult& result);

/// The fastest right trials, at most ten, in order.
std::vector<size_t> topTen(const TuneResult& tuning);

/// A few sentences on a search that has a winner.
std::string summaryOf(const TuneResult& tuning);

} // namespace kernlathe
