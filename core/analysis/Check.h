#pragma once

#include "core/analysis/SimulatorLog.h"
#include "core/runner/Runner.h"

namespace kernlathe {

/// A time limit for the launches of a full check, which may take hours.
constexpr double fullCheckSeconds = 7 * 86400;

struct Check {
    Report report; ///< A Mismatch if there are faults, which are among its diagnostics.
    std::vector<Fault> faults;
    std::string leftOut;    ///< Sentences on what was not checked; empty if all was.
    bool isPartial = false; ///< A full check would cover more work-groups.
};

/// Runs the project under Oclgrind, with the sizes, variants and tuning that it would have on `device`.
/// Unless `isFull`, a project that would take more than a few seconds is checked in part.
Check check(const Project& project, const Device& device, bool isFull, Runner& runner, const Control& control);

/// "No faults were found." and the like.
std::string summaryOf(const Check& check);

} // namespace kernlathe
