#pragma once

#include "core/model/Optimised.h"
#include "core/model/RunOptions.h"
#include "core/project/plan/Planner.h"

namespace kernlathe {

class DriverProber;
class Frontend;

/// A job's plan with the recipes of its launches applied, as far as they hold for it.
struct RewrittenPlan {
    Plan plan;
    Choice tuned; ///< The job's, with only the rewrites that were applied, and with their constants.
    std::vector<OptimisedKernel> kernels;
    Diagnostics notes; ///< Why the others were not.
};

RewrittenPlan rewrittenPlanOf(const Job& job, const Device& device, const RunOptions& runOptions, DriverProber& prober,
                              Frontend& frontend);

/// Why Clang's reading of the job's code proves nothing about what the driver runs. Unset if it does.
std::optional<Diagnostic> doubtAbout(const Job& job);

} // namespace kernlathe
