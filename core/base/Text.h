#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace kernlathe {

constexpr auto npos = std::string_view::npos;
constexpr std::string_view whitespace = " \t\r\n\f\v";

constexpr bool isDigit(char c)
{
    return c >= '0' && c <= '9';
}

constexpr bool isWordCharacter(char c)
{
    return isDigit(c) || c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

bool isIdentifier(std::string_view text);
std::string_view trimmed(std::string_view text);
std::string_view withoutByteOrderMark(std::string_view text);
std::string lowered(std::string_view text);

/// The pieces between any of `separators`, without the empty ones.
std::vector<std::string_view> split(std::string_view text, std::string_view separators = whitespace);

/// Removes the first line from `text` and returns it. LF, CRLF and CR each end a line.
std::string_view takeLine(std::string_view& text);

std::string joined(const std::vector<std::string>& parts, std::string_view separator = ", ");

/// "1 byte", "3 bytes".
std::string counted(uint64_t count, std::string_view noun);

/// The bytes as a string literal of OpenCL C.
std::string cStringLiteral(std::string_view bytes);

/// The text as one word of a POSIX shell.
std::string shellWord(std::string_view text);

/// The start of a user's text, short enough to quote in a message.
std::string excerpt(std::string_view text);

/// The sentence to follow "unknown name": the nearest of `known`, or a list of them where none is near.
std::string suggestion(std::string_view unknown, const std::vector<std::string>& known);

template <typename Items>
std::vector<std::string> namesOf(const Items& items)
{
    std::vector<std::string> names;
    names.reserve(items.size());
    for (const auto& item : items)
        names.emplace_back(item.name);
    return names;
}

/// The item whose `name` is the given one, or null.
template <typename Items>
auto findNamed(Items& items, std::string_view name) -> decltype(&*items.begin())
{
    for (auto& item : items) {
        if (item.name == name)
            return &item;
    }
    return nullptr;
}

} // namespace kernlathe
