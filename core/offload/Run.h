#pragma once

#include "core/model/Pieces.h"
#include "core/offload/Executor.h"

namespace kernlathe {

/// What the parts of the executor share during one run.
struct Run {
    const Plan& plan;
    const ExecutorHooks& hooks;
    Report& report;
    /// Gives the session a new context, and the run's program and data their places in it.
    std::function<void()> renewContext;
    bool hasChildKernels = false; ///< A launch's time then lasts until the kernels that it enqueued have ended.
    std::map<const Launch*, Pieces> pieces; ///< How each split launch is cut on this device.

    void announce(Progress::Phase phase, const std::string& subject)
    {
        Progress& progress = report.reached;
        progress.phase = phase;
        progress.subject = subject;
        progress.launches = report.launches;
        if (hooks.progress)
            hooks.progress(progress);
    }
};

} // namespace kernlathe
