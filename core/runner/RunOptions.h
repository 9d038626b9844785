#pragma once

#include "core/base/Limits.h"
#include "core/model/Report.h"

namespace kernlathe {

/// The terms on which a call waits for its helpers.
struct RunOptions {
    double timeoutSeconds = 60;         ///< For each build and each launch.
    Bytes buildMemory{2 * limits::GiB}; ///< How much a compiler may take.
    std::stop_token stop;               ///< Ends the call promptly, with the status Cancelled.
    ProgressHandler progress;           ///< Called on the caller's thread.
    Switches switches;                  ///< They win over a project's own.
    bool recovers = true;               ///< A run that fails is tried again, if a workaround may cure it.
    std::optional<Choice> choice;       ///< Takes the place of the tuner's remembered winner.
};

} // namespace kernlathe
