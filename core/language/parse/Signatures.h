#pragma once

#include "core/language/parse/Parse.h"

namespace kernlathe {

/// Fills in the program's kernels and types, with the layouts of the target that was parsed for.
void readSignatures(clang::ASTContext& context, Program& program);

} // namespace kernlathe
