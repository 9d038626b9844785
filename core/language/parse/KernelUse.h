#pragma once

#include "core/model/Program.h"

namespace clang {
class ASTContext;
class FunctionDecl;
} // namespace clang

namespace kernlathe {

/// Finds what the kernel's code, and the functions it calls, do with its parameters and its range.
/// An access is proven only if all of that code is understood, and the pointer can be followed to each of its uses.
void readUse(const clang::FunctionDecl& function, Kernel& kernel);

/// Unset if the program has assembly outside its functions, which may define or replace anything.
std::optional<HostNeeds> hostNeedsOf(const clang::ASTContext& context);

} // namespace kernlathe
