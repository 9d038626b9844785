#pragma once

#include <functional>
#include <string>

namespace kernlathe::optimise {

// An access of data stands in the new code as a placeholder, until it is known if a variable will take its place.

/// For the access with that index.
std::string placeholderFor(size_t access);

/// The texts that `textOf` gives may have placeholders too.
std::string withoutPlaceholders(std::string_view text, const std::function<std::string(size_t)>& textOf);

} // namespace kernlathe::optimise
