#pragma once

#include "core/compat/PatchedPlan.h"
#include "core/compat/Probes.h"

namespace kernlathe {

/// What to try after a failure that looks like the driver's.
struct RecoveryCandidate {
    /// To run again with, and to remember if that cures the failure.
    Findings remedy;
    /// Where a user's own bug looks the same, a kernel of ours must fail too. Its findings are then the remedy.
    std::optional<FeatureProbe> confirmation;
};

/// Returns nothing for a failure that no workaround has been seen to cure. `program` may be null.
std::optional<RecoveryCandidate> recognise(const Report& failure, const PatchedPlan& tried, const Program* program,
                                           const Device& device, const Decisions& decisions);

/// Whether the compiler failed, in the build or at a first launch.
bool failedCompiling(const Report& report);

/// Whether something else ended the driver's process, such as a user or the system. That is no fault of the driver.
bool wasKilled(const Report& report);

/// Whether the report has a failure like those that PoCL has when its cache of compiled kernels is full or damaged.
bool maySpringFromCache(const Report& report);

/// The sentence of the report's first error.
std::string symptomOf(const Report& failure);

} // namespace kernlathe
