#pragma once

#include "core/model/Instrumented.h"
#include "core/tasks/Task.h"

namespace kernlathe {

/// Runs the job with its program instrumented, or plainly without `instruments`. An instrumented run must meet the
/// expectations, have no faults, and give the results of a plain one. With a trace, it records the first work-item.
Report runForTest(const Job& job, std::optional<Instruments> instruments, const Device& device,
                  const TaskContext& context);

} // namespace kernlathe
