#pragma once

#include "core/model/Optimised.h"

namespace kernlathe {

/// Rewrites each of those kernels by its recipe, for launches with those facts. The new kernel takes the name and the
/// parameters of the original, which stays in the code under another name. A kernel whose recipe is refused is left as
/// it is. Clang must accept the code under these arguments.
Optimised optimiseKernels(Code code, const std::vector<std::string>& arguments,
                          const std::vector<KernelRecipe>& kernels);

} // namespace kernlathe
