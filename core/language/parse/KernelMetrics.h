#pragma once

#include "core/model/Program.h"

namespace clang {
class ASTContext;
} // namespace clang

namespace kernlathe {

/// Fills in how much the program's kernels loop, and keep in private memory. The source has no errors.
void readKernelMetrics(const clang::ASTContext& context, Program& program);

} // namespace kernlathe
