#pragma once

#include "core/model/Plan.h"
#include "core/runner/RunOptions.h"

namespace kernlathe {

/// Oclgrind, whether or not the loader knows it. Throws an Error that says how to get it.
Device findSimulator(const RunOptions& runOptions);

/// What to look for beside invalid accesses and divergent barriers, and where.
struct CheckOptions {
    bool races = true;
    bool uninitialised = true;
    bool endsOnly = false; ///< Of each launch, only the first and the last work-group run.
    bool inOrder = false;  ///< One work-group runs at a time.
};

/// Runs the plan in a worker of its own, on a simulator that has at least the limits of `like`. The user's OCLGRIND_
/// variables do not reach it. `listener` gets Oclgrind's reports, between LaunchMarks, in pieces as they come.
Report simulate(Plan plan, const Device& simulator, const Device& like, const CheckOptions& checkOptions,
                const std::function<void(std::string_view)>& listener, const RunOptions& runOptions);

} // namespace kernlathe
