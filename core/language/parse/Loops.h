#pragma once

#include "core/language/parse/Syntax.h"

namespace kernlathe {

/// The most times that a for, while or do loop of that body runs, if it ends at all. It is known for loops that count,
/// halve or double a counter towards a bound.
std::optional<uint64_t> mostTripsOf(const clang::Stmt& loop, const Body& body, const clang::ASTContext& context);

} // namespace kernlathe
