#pragma once

#include "core/language/parse/Parse.h"

#include <clang/AST/Type.h>

namespace kernlathe {

/// Fills in the program's kernels and types, with the layouts of the target that was parsed for.
void readSignatures(clang::ASTContext& context, Program& program);

/// With the layout of the target that was parsed for. Throws an Error past the limits on nesting.
Type typeOf(clang::QualType type, const clang::ASTContext& context);

/// Where a value of that type lies. Generic memory counts as private.
AddressSpace addressSpaceOf(clang::QualType type);

} // namespace kernlathe
