#pragma once

#include "core/model/Program.h"

namespace clang {
class FunctionDecl;
}

namespace kernlathe {

/// Finds what the kernel's code, and the functions it calls, do with its parameters and its range.
/// Where a pointer cannot be followed, its memory counts as read and written.
void readUse(const clang::FunctionDecl& function, Kernel& kernel);

} // namespace kernlathe
