#pragma once

#include "core/model/Formula.h"

#include <functional>

namespace kernlathe {

/// What the names in an expression stand for. Each function throws an Error for a name that it does not know.
struct Names {
    std::function<Formula(std::string_view name)> value; ///< "strength", or "photo.width".
    std::function<uint64_t(std::string_view type)> sizeOf;
    /// "data[index]", with `member` such as "" or "at.x". Unset where data cannot be read.
    std::function<Formula(std::string_view data, Formula index, std::string_view member)> element;
};

/// Throws an Error, without a place, that quotes the token at fault.
Formula parseExpression(std::string_view text, const Names& names);

/// Whether expressions give the name a meaning of their own.
bool isReservedName(std::string_view name);

} // namespace kernlathe
