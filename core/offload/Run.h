#pragma once

#include "core/offload/Executor.h"

namespace kernlathe {

/// What the parts of the executor share during one run.
struct Run {
    const Plan& plan;
    const ExecutorHooks& hooks;
    Report& report;
    Progress progress;

    void announce(Progress::Phase phase, const std::string& subject)
    {
        progress = {phase, subject, report.launches};
        if (hooks.progress)
            hooks.progress(progress);
    }
};

} // namespace kernlathe
