#pragma once

#include "core/project/import/PiglitFile.h"
#include "core/project/plan/Planner.h"

namespace kernlathe {

/// The file's sources with the language version that piglit's tester would give that device.
Sources piglitSources(const PiglitFile& file, const Device& device);

/// One test as a Job like any other. Throws an Error if its arguments do not suit the kernel.
Job planPiglitTest(const PiglitTest& test, const Program& program, const Allocator& allocate);

} // namespace kernlathe
