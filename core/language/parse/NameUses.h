#pragma once

#include "core/model/Program.h"

namespace clang {
class ASTContext;
class Preprocessor;
} // namespace clang

namespace kernlathe {

/// As the preprocessor works, adds the uses of the sources' macros and the inactive lines to the program.
void watchMacrosAndBranches(clang::Preprocessor& preprocessor, Program& program);

/// Adds the uses of all else that the sources declare.
void readNameUses(clang::ASTContext& context, Program& program);

} // namespace kernlathe
