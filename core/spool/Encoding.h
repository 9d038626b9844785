#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

// The bytes of the spool's files. A struct lists its members with KERNLATHE_SPOOLED. It does not use core/protocol,
// because the layer must bring no library into the user's program.

#define KERNLATHE_SPOOLED(...)                                                                                         \
    auto members()                                                                                                     \
    {                                                                                                                  \
        return std::tie(__VA_ARGS__);                                                                                  \
    }                                                                                                                  \
    auto members() const                                                                                               \
    {                                                                                                                  \
        return std::tie(__VA_ARGS__);                                                                                  \
    }

namespace kernlathe::spool {

/// The user's program can overwrite what the layer has in its memory, so any file may be damaged.
class Damaged : public std::runtime_error {
public:
    Damaged() : std::runtime_error("its record is damaged, perhaps by the program itself.") {}
};

template <typename T>
void encode(const T& value, std::string& bytes)
{
    if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
        auto rest = static_cast<uint64_t>(value);
        for (; rest >= 0x80; rest >>= 7)
            bytes += static_cast<char>(rest | 0x80);
        bytes += static_cast<char>(rest);
    } else if constexpr (std::is_same_v<T, std::string>) {
        encode(value.size(), bytes);
        bytes += value;
    } else if constexpr (requires { value.members(); }) {
        std::apply([&](const auto&... each) { (encode(each, bytes), ...); }, value.members());
    } else if constexpr (requires { value.has_value(); }) {
        encode(value.has_value(), bytes);
        if (value)
            encode(*value, bytes);
    } else {
        encode(value.size(), bytes);
        for (const auto& item : value)
            encode(item, bytes);
    }
}

template <typename T>
std::string encoded(const T& value)
{
    std::string bytes;
    encode(value, bytes);
    return bytes;
}

/// Takes the value off the start of the bytes.
template <typename T>
T decode(std::string_view& bytes)
{
    T value{};
    if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
        uint64_t number = 0;
        for (unsigned shift = 0, byte = 0x80; byte >= 0x80; shift += 7) {
            if (bytes.empty() || shift >= 64)
                throw Damaged();
            byte = static_cast<uint8_t>(bytes[0]);
            number |= uint64_t{byte & 0x7f} << shift;
            bytes.remove_prefix(1);
        }
        value = static_cast<T>(number);
    } else if constexpr (requires { value.members(); }) {
        std::apply([&](auto&... each) { ((each = decode<std::remove_reference_t<decltype(each)>>(bytes)), ...); },
                   value.members());
    } else if constexpr (requires { value.has_value(); }) {
        if (decode<bool>(bytes))
            value = decode<typename T::value_type>(bytes);
    } else {
        const auto count = decode<uint64_t>(bytes);
        if (count > bytes.size())
            throw Damaged();
        if constexpr (std::is_same_v<T, std::string>) {
            value = bytes.substr(0, count);
            bytes.remove_prefix(count);
        } else {
            while (value.size() < count)
                value.push_back(decode<typename T::value_type>(bytes));
        }
    }
    return value;
}

template <typename T>
T decoded(std::string_view bytes)
{
    return decode<T>(bytes);
}

} // namespace kernlathe::spool
