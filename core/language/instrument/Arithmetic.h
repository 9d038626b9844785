#pragma once

#include "core/model/Instrumented.h"

#include <clang/AST/ASTContext.h>

namespace kernlathe {

/// Of one expression or declaration, without the functions of the source that it calls. What the compiler can work out
/// does not count. Both sides of a ?: do.
Arithmetic arithmeticOf(const clang::Stmt& statement, const clang::ASTContext& context);

} // namespace kernlathe
