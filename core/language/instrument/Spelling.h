#pragma once

#include <clang/AST/ASTContext.h>

#include <string>

namespace kernlathe {

/// The type as a cast writes it, without its own qualifiers. Empty if it has no name, as a struct without one.
std::string spellingOf(clang::QualType type, const clang::ASTContext& context);

/// "global", "constant", "local", "private" or "generic": where a value of that type lies.
std::string spaceNameOf(clang::QualType pointee);

/// The type that the expression has as it is written, before C converts it. An array gives a pointer.
clang::QualType writtenTypeOf(const clang::Expr& expression, const clang::ASTContext& context);

/// An expression for the address in `pointer` as a ulong.
std::string addressText(clang::QualType pointee, const std::string& pointer);

/// Whether it is a number or a vector of them.
bool isNumeric(clang::QualType type);

} // namespace kernlathe
