#pragma once

#include "core/runner/RunOptions.h"

namespace kernlathe {

/// Has llvm-spirv translate SPIR. Throws an Error that says how to get it, if it is missing.
std::string spirvFrom(const std::string& spir, const RunOptions& runOptions);

} // namespace kernlathe
