#pragma once

#include "core/tasks/tune/TrialRunner.h"
#include "core/tasks/tune/Tuner.h"

namespace kernlathe {

/// The fastest of many noisy times is partly luck. So the best few trials are verified again and race in one worker,
/// and the first of them is then timed in turns with the project as written, on runs that had no part in choosing it.
///
/// Sets the result's `winner` and `ratio`, and gives the finalists their new times. Returns the winner's candidate.
/// Throws an Error if no trial is right.
Candidate holdFinals(TuneResult& tuning, Candidate asWritten, TrialRunner& runner, double seconds,
                     const RunOptions& options);

} // namespace kernlathe
