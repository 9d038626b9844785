#pragma once

#include "core/offload/DeviceMemory.h"
#include "core/offload/Programs.h"

namespace kernlathe {

/// Checks the run's plan against the device and the built kernels, then moves its data and does its steps.
void runSteps(const Session& session, BuiltProgram& program, DeviceMemory& memory, Run& run);

} // namespace kernlathe
