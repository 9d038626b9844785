#pragma once

#include "core/model/Type.h"
#include "core/project/plan/Expression.h"
#include "core/toml/Value.h"

namespace kernlathe {

/// A number, true or false, or an expression. Errors get the value's place and start with `subject`.
Formula formulaOf(const Value& value, const Names& names, std::string_view subject);
Number numberOf(const Value& value, const Names& names, std::string_view subject);
uint64_t countOf(const Value& value, const Names& names, std::string_view subject, uint64_t least);

/// Replaces each {expression} in the text. {{ and }} stand for the braces themselves.
std::string interpolated(const Value& value, const Names& names);

/// Lays the value out as that type: a number, an array of lanes or items, or a table of fields. What is left out is
/// zero.
Packed pack(const Value& value, const Type& type, const Names& names, const std::string& subject);

} // namespace kernlathe
