#pragma once

#include "core/compat/Findings.h"
#include "core/model/Plan.h"

namespace kernlathe {

/// A plan under the workarounds that are needed, less the rewrites of its source, which take Clang.
struct PatchedPlan {
    Plan plan;
    std::vector<Workaround> rewrites;
    const Binary* binary = nullptr; ///< The one in the plan, if any.
    std::vector<WorkaroundUse> used;
    Diagnostics warnings;
};

/// Without `program`, the plan's code stays as it is. Throws an Error if there is no code that the device can run.
PatchedPlan patchPlan(Plan plan, const Program* program, const Device& device, const Decisions& decisions,
                      const Findings& findings);

/// Whether newer-standard could change how the program is built.
bool mayTakeNewerStandard(const Program& program, const Device& device);

/// The build options under newer-standard.
std::string withNewerStandard(const std::string& options);

/// The device with the limits that hold under the verdicts.
Device withPatchedLimits(Device device, const Decisions& decisions);

/// The program's kernels that the plan launches.
std::vector<const Kernel*> launchedKernels(const Plan& plan, const Program& program);

} // namespace kernlathe
