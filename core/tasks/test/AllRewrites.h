#pragma once

#include "core/tasks/Task.h"

namespace kernlathe {

/// The job with as many of the tuner's rewrites as apply to each kernel, whether they pay or not.
Job withAllRewrites(Job job, const Device& device, const TaskContext& context);

} // namespace kernlathe
