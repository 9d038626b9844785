#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace kernlathe {

/// FNV-1a. With `before`, it goes on from the hash of earlier bytes.
constexpr uint64_t hashOf(std::string_view bytes, uint64_t before = 0xcbf29ce484222325)
{
    for (const char c : bytes)
        before = (before ^ static_cast<uint8_t>(c)) * 0x100000001b3;
    return before;
}

/// Sixteen hexadecimal digits that change with the bytes, and are the same on every machine.
std::string fingerprintOf(std::string_view bytes);

/// The body with a checksum line above it, for a cache file.
std::string withChecksum(std::string_view body);

/// The body of such a text. Throws an Error if the checksum does not match.
std::string_view checkedBody(std::string_view text);

} // namespace kernlathe
