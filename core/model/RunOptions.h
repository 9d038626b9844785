#pragma once

#include "core/base/Limits.h"
#include "core/model/Report.h"

namespace kernlathe {

class Pause;

/// The limits and choices that a caller sets for building and running.
struct RunOptions {
    double timeoutSeconds = 60;         ///< For each build and each launch.
    Bytes buildMemory{2 * limits::GiB}; ///< How much a compiler may take.
    std::stop_token stop;               ///< Ends the call promptly, with the status Cancelled.
    ProgressHandler progress;           ///< Called on the caller's thread.
    Switches switches;                  ///< These override the project's own [workarounds].
    bool recovers = true;               ///< A run that fails is tried again, if a workaround may cure it.
    std::optional<Choice> choice;       ///< Used instead of the tuner's cached winner. An empty one ignores the tuner.
    bool rewrites = true; ///< Off, that choice's rewrites are left out, so that all runs on the user's own lines.
    std::optional<Streaming> streaming; ///< Used instead of what the steps say.
    /// While it is wanted, the worker is suspended as soon as that leaves the device idle. No time limit runs then.
    Pause* pause = nullptr;
    std::vector<std::string> hosts; ///< The machines whose devices are listed. Without any, this one's are.
    bool skipsFailedHosts = false;  ///< A host that cannot be listed is a warning, as long as there is a device.

    /// These options, with a project's switches wherever they have none of their own.
    RunOptions withDefaults(const Switches& ofProject) const
    {
        RunOptions merged = *this;
        merged.switches = ofProject.under(switches);
        return merged;
    }
};

} // namespace kernlathe
