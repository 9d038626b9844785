#pragma once

#include "core/toml/Value.h"

namespace kernlathe {

/// Throws an Error with the place of the first mistake. Values get places only if `file` is not empty.
Value parseToml(std::string_view text, const std::string& file);

/// The value as it stands after `key =`.
std::string formatValue(const Value& value);
std::string formatKey(std::string_view key);

/// Changes as little of the text as it takes to make it say `wanted`: comments, order and line ends stay.
std::string patchToml(std::string text, const Value& wanted);

} // namespace kernlathe
