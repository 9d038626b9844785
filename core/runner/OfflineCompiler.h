#pragma once

#include "core/model/RunOptions.h"

namespace kernlathe {

class Frontend;

/// See Runner::compileOffline. It applies those workarounds that need no help from the host program.
Binary compileToBinary(Sources sources, const Device& device, Code::Form form, const RunOptions& runOptions,
                       Frontend& frontend, Report& report);

/// Has llvm-spirv translate SPIR. Throws an Error that says how to get it, if it is missing.
std::string spirvFrom(const std::string& spir, const RunOptions& runOptions);

} // namespace kernlathe
