#pragma once

#include "core/tasks/check/Check.h"

namespace kernlathe {

/// Runs the job on the device with every access tested, and adds its faults, gaps and coverage to those of Oclgrind.
/// Throws an Error only if the caller stops it.
void checkOnDevice(const Job& job, const Device& device, const TaskContext& context, CheckResult& check);

} // namespace kernlathe
