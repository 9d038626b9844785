#pragma once

#include "core/model/Instrumented.h"

namespace kernlathe {

/// Instruments those kernels and all that they call, and empties the other functions. A function that would no longer
/// build stays as it is, and is named among the gaps. Throws an Error if Clang cannot read the code.
Instrumented instrument(const Code& code, const Sources& sources, const Device& device, Instruments instruments,
                        const std::vector<std::string>& kernels);

} // namespace kernlathe
