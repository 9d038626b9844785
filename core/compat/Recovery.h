#pragma once

#include "core/compat/PatchedPlan.h"
#include "core/compat/Probes.h"

namespace kernlathe {

/// What to try after a failure that looks like the driver's.
struct RecoveryCandidate {
    /// The run is tried again with these. They are remembered if it then succeeds.
    Findings remedy;
    /// Set where a bug of the user's would look the same. The run is then retried only if this probe fails too, and
    /// with what the probe finds.
    std::optional<FeatureProbe> confirmation;
};

/// Returns nothing for a failure that no workaround has been seen to cure. `program` may be null.
std::optional<RecoveryCandidate> recognise(const Report& failure, const PatchedPlan& tried, const Program* program,
                                           const Device& device, const Decisions& decisions);

/// Whether the compiler failed, in the build or at a first launch.
bool failedCompiling(const Report& report);

/// Whether something else ended the driver's process, such as a user or the system. That is no fault of the driver.
bool wasKilled(const Report& report);
/// Whether the link to the device's host was lost, or never made. That counts as being killed too.
bool wasCutOff(const Report& report);

/// Whether the report has a failure like those that PoCL has when its cache of compiled kernels is full or damaged.
bool mayComeFromCache(const Report& report);

/// The sentence of the report's first error.
std::string symptomOf(const Report& failure);

/// That sentence as an Error, with the report's status and cause.
DriverError errorOf(const Report& failure);

} // namespace kernlathe
