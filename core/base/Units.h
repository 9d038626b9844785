#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace kernlathe {

/// Bytes and Elements never convert silently: a pin length in the wrong one pins a multiple of the array.
struct Bytes {
    uint64_t count = 0;
    auto operator<=>(const Bytes&) const = default;
};

struct Elements {
    uint64_t count = 0;
    auto operator<=>(const Elements&) const = default;
};

constexpr Bytes operator*(Elements elements, Bytes each)
{
    return {elements.count * each.count};
}

/// The whole elements that fit.
constexpr Elements operator/(Bytes bytes, Bytes each)
{
    return {bytes.count / each.count};
}

/// "230400 bytes (225 KiB)", or only the bytes where they are few.
std::string toString(Bytes bytes);

struct Amount {
    std::string_view quantity;
    Bytes unit;
};

/// Splits a trailing unit of bytes from text such as "128 KiB" or "4096 bytes". Letter case is ignored.
std::optional<Amount> splitByteUnit(std::string_view text);

constexpr uint64_t roundUp(uint64_t value, uint64_t multiple)
{
    return (value + multiple - 1) / multiple * multiple;
}

} // namespace kernlathe
