#pragma once

#include "core/runner/DriverProber.h"

namespace kernlathe {

/// Runs a plan under the workarounds that its driver needs. It probes the features that the plan uses, and after a
/// failure that looks like the driver's it tries the remedy, which is remembered if it cures. `program` may be null.
/// Failures come back in the Report.
Report runWithRetries(const Plan& plan, const Program* program, const Device& device, const RunOptions& runOptions,
                      DriverProber& prober, Frontend& frontend, Machines& machines);

/// The plan that runWithRetries would try first. Its workarounds and warnings are added to the report.
Plan patchedPlanFor(const Plan& plan, const Program* program, const Device& device, const RunOptions& runOptions,
                    DriverProber& prober, Frontend& frontend, Machines& machines, Report& report);

} // namespace kernlathe
