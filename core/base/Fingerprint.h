#pragma once

#include <string>
#include <string_view>

namespace kernlathe {

/// Sixteen hexadecimal digits that change with the bytes, and are the same on every machine.
std::string fingerprintOf(std::string_view bytes);

/// The body with a checksum line above it, for a cache file.
std::string withChecksum(std::string_view body);

/// The body of such a text. Throws an Error if the checksum does not match.
std::string_view checkedBody(std::string_view text);

} // namespace kernlathe
