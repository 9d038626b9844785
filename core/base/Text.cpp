#include "core/base/Text.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

namespace kernlathe {
namespace {

size_t editDistance(std::string_view from, std::string_view to)
{
    std::vector<size_t> row(to.size() + 1);
    std::iota(row.begin(), row.end(), size_t{0});
    for (const char letter : from) {
        size_t diagonal = row[0]++;
        for (size_t i = 1; i < row.size(); ++i) {
            const size_t replaced = diagonal + (letter == to[i - 1] ? 0 : 1);
            diagonal = row[i];
            row[i] = std::min({replaced, row[i] + 1, row[i - 1] + 1});
        }
    }
    return row.back();
}

} // namespace

bool isIdentifier(std::string_view text)
{
    return !text.empty() && !isDigit(text[0]) && std::ranges::all_of(text, isWordCharacter);
}

std::string_view trimmed(std::string_view text)
{
    const auto isBlank = [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); };
    while (!text.empty() && isBlank(text.front()))
        text.remove_prefix(1);
    while (!text.empty() && isBlank(text.back()))
        text.remove_suffix(1);
    return text;
}

std::string_view withoutByteOrderMark(std::string_view text)
{
    return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
}

std::string lowered(std::string_view text)
{
    std::string lower(text);
    for (char& c : lower)
        c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    return lower;
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators)
{
    std::vector<std::string_view> pieces;
    for (size_t start = text.find_first_not_of(separators); start != std::string_view::npos;) {
        const size_t end = text.find_first_of(separators, start);
        pieces.push_back(text.substr(start, end - start));
        start = text.find_first_not_of(separators, end);
    }
    return pieces;
}

std::string_view takeLine(std::string_view& text)
{
    size_t end = 0;
    while (end < text.size() && text[end] != '\n' && text[end] != '\r')
        ++end;
    const std::string_view line = text.substr(0, end);
    text.remove_prefix(std::min(text.size(), end + (text.substr(end).starts_with("\r\n") ? 2 : 1)));
    return line;
}

std::string joined(const std::vector<std::string>& parts, std::string_view separator)
{
    std::string text;
    for (const std::string& part : parts)
        text.append(&part == parts.data() ? "" : separator).append(part);
    return text;
}

std::string counted(uint64_t count, std::string_view noun)
{
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string cStringLiteral(std::string_view bytes)
{
    std::string literal = "\"";
    for (const char c : bytes) {
        // Two question marks could start a trigraph.
        if (c < ' ' || c > '~' || c == '"' || c == '\\' || c == '?')
            literal += fmt::format("\\{:03o}", static_cast<uint8_t>(c));
        else
            literal += c;
    }
    return literal + '"';
}

std::string shellWord(std::string_view text)
{
    std::string word = "'";
    for (const char c : text)
        word += c == '\'' ? R"('\'')" : std::string(1, c);
    return word + "'";
}

std::string excerpt(std::string_view text)
{
    constexpr size_t longest = 80;
    return text.size() <= longest ? std::string(text) : std::string(text.substr(0, longest)).append("...");
}

std::string suggestion(std::string_view unknown, const std::vector<std::string>& known)
{
    if (known.empty())
        return "There are none.";
    const std::string wanted = lowered(excerpt(unknown));
    const std::string* nearest = nullptr;
    size_t least = std::max<size_t>(2, wanted.size() / 3) + 1;
    for (const std::string& name : known) {
        const size_t distance = editDistance(wanted, lowered(excerpt(name)));
        if (distance < least && distance < name.size()) {
            least = distance;
            nearest = &name;
        }
    }
    if (nearest)
        return fmt::format("Did you mean '{}'?", *nearest);
    constexpr std::ptrdiff_t listed = 24;
    if (std::ssize(known) > listed)
        return fmt::format("Known: {} and more.", joined({known.begin(), known.begin() + listed}));
    return fmt::format("Known: {}.", joined(known));
}

} // namespace kernlathe
