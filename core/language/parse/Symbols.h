#pragma once

#include "core/model/Program.h"

namespace clang {
class ASTContext;
} // namespace clang

namespace kernlathe {

/// Adds all that the source declares to the program's symbols, as far as Clang made sense of it.
void readSymbols(const clang::ASTContext& context, Program& program);

} // namespace kernlathe
