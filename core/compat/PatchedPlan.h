#pragma once

#include "core/compat/Findings.h"
#include "core/model/Plan.h"

namespace kernlathe {

/// A plan with the needed workarounds applied. Rewrites of the source need Clang, so they are only listed.
struct PatchedPlan {
    Plan plan;
    std::vector<std::vector<Workaround>> rewrites; ///< For each of the programs; see partsOf().
    const Binary* binary = nullptr;                ///< The one in the plan, if any.
    std::vector<WorkaroundUse> used;
    Diagnostics warnings;
};

/// Without `program`, the plan's code stays as it is. Throws an Error if there is no code that the device can run.
PatchedPlan patchPlan(Plan plan, const Program* program, const Device& device, const Decisions& decisions,
                      const Findings& findings);

/// Whether the program has anything that this workaround rewrites on that device.
bool wouldRewrite(Workaround rewrite, const Program& program, const Device& device);

/// Whether newer-standard could change how the program is built.
bool mayTakeNewerStandard(const Program& program, const Device& device);

/// The build options under newer-standard.
std::string withNewerStandard(const std::string& options);

/// The device with the limits that hold under these decisions.
Device withPatchedLimits(Device device, const Decisions& decisions);

/// The program's kernels that the plan launches.
std::vector<const Kernel*> launchedKernels(const Plan& plan, const Program& program);

} // namespace kernlathe
