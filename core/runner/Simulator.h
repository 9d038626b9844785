#pragma once

#include "core/model/Plan.h"
#include "core/model/RunOptions.h"

namespace kernlathe {

/// Oclgrind, whether or not the loader knows it. Throws an Error that says how to get it.
Device findSimulator(const RunOptions& runOptions);

/// Oclgrind always looks for invalid accesses and divergent barriers. These say what else it does.
struct CheckOptions {
    bool races = true;
    bool uninitialised = true;
    bool endsOnly = false; ///< Of each launch, only the first and the last work-group run.
    bool inOrder = false;  ///< One work-group runs at a time.
};

/// Runs the plan in a worker of its own, on a simulator that has at least the limits of `target`. The user's OCLGRIND_
/// variables do not reach it. `listener` gets Oclgrind's reports and the LaunchMarks between them, in pieces as they
/// come. The plan's memory may be of any kind.
Report simulate(Plan plan, const Device& simulator, const Device& target, const CheckOptions& checkOptions,
                const std::function<void(std::string_view)>& listener, const RunOptions& runOptions);

} // namespace kernlathe
