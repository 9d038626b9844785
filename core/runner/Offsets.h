#pragma once

#include "core/model/Plan.h"
#include "core/model/RunOptions.h"

namespace kernlathe {

class Frontend;

/// Has the kernels that get a pointer with an offset add that offset themselves, wherever Clang can read their source.
/// Their launches get one further argument for each such pointer. Throws an Error if a source cannot be changed so.
void moveOffsetsIntoKernels(Plan& plan, const Program& program, const Device& device, Frontend& frontend,
                            const RunOptions& runOptions);

} // namespace kernlathe
