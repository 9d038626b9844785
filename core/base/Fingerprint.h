#pragma once

#include <string>
#include <string_view>

namespace kernlathe {

/// Sixteen hexadecimal digits that change with the bytes, and are the same on every machine.
std::string fingerprintOf(std::string_view bytes);

/// For what is cached: the text under a line with its checksum, and the reverse. Throws an Error if it is damaged.
std::string withChecksum(std::string_view body);
std::string_view checkedBody(std::string_view text);

} // namespace kernlathe
