#pragma once

#include "core/tasks/test/TestRun.h"

namespace kernlathe {

/// Runs the piglit program test at `result.path`, and fills in the result. Throws an Error if the file has a mistake.
void runPiglitFile(const TestRequest& request, const TaskContext& context, FileResult& result);

} // namespace kernlathe
