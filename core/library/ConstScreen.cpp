#include "core/library/ConstScreen.h"

#include "core/base/Text.h"

#include <algorithm>
#include <utility>

namespace kernlathe {
namespace {

/// Words and single other characters, without comments and quoted texts. The end of a directive is a "\n".
std::vector<std::string_view> tokensOf(std::string_view text)
{
    std::vector<std::string_view> tokens;
    bool inDirective = false;
    while (!text.empty()) {
        size_t length = 1;
        if (text.starts_with("//")) {
            length = text.find('\n');
        } else if (text.starts_with("/*")) {
            length = std::min(text.find("*/", 2), text.size()) + 2;
        } else if (text[0] == '"' || text[0] == '\'') {
            while (length < text.size() && text[length] != text[0] && text[length] != '\n')
                length += text[length] == '\\' ? 2 : 1;
            length += length < text.size() && text[length] == text[0] ? 1 : 0;
        } else if (text[0] == '\\') {
            length = std::min(text.find('\n'), text.size()) + 1;
        } else if (whitespace.find(text[0]) == npos || (text[0] == '\n' && std::exchange(inDirective, false))) {
            while (isWordCharacter(text[0]) && length < text.size() && isWordCharacter(text[length]))
                ++length;
            inDirective = inDirective || text[0] == '#';
            tokens.push_back(text.substr(0, length));
        }
        text.remove_prefix(std::min(length, text.size()));
    }
    return tokens;
}

bool isQualifier(std::string_view word)
{
    static const std::vector<std::string_view> words = split("const volatile restrict private generic");
    return std::ranges::any_of(words, [&](std::string_view each) { return word.find(each) != npos; });
}

/// Whether the star at that index ends a type, as in a cast or a macro, that does not point to const.
bool endsWritablePointerType(const std::vector<std::string_view>& tokens, size_t star)
{
    size_t after = star + 1;
    while (after < tokens.size() && isQualifier(tokens[after]))
        ++after;
    if (after < tokens.size() && tokens[after] != ")" && tokens[after] != "," && tokens[after] != "\n")
        return false;
    for (size_t i = star; i > 0 && isWordCharacter(tokens[i - 1][0]); --i) {
        if (tokens[i - 1] == "const")
            return false;
    }
    return true;
}

} // namespace

bool certainlyKeepsConst(std::string_view source, std::string_view options, std::string_view buildLog)
{
    // A conversion without a cast draws a warning, unless warnings are off.
    if (lowered(options).find(" -w") != npos || buildLog.find("pointer") != npos || buildLog.find("qualifier") != npos)
        return false;
    static const std::vector<std::string_view> risky =
        split("include asm __asm __asm__ union typeof __typeof __typeof__ __auto_type auto template diagnostic "
              "const_cast reinterpret_cast __builtin_astype __builtin_memcpy");
    const std::vector<std::string_view> tokens = tokensOf(source);
    int braces = 0;
    int typedefAt = -1; // The depth of braces at which a typedef is open.
    for (size_t i = 0; i < tokens.size(); ++i) {
        const std::string_view token = tokens[i];
        braces += (token == "{" ? 1 : 0) - (token == "}" ? 1 : 0);
        if (token == "typedef" || (token == ";" && braces <= typedefAt))
            typedefAt = token == ";" ? -1 : braces;
        const bool pastes = token == "#" && i > 0 && tokens[i - 1] == "#";
        if (pastes || std::ranges::count(risky, token) > 0 ||
            (token == "*" && (typedefAt >= 0 || endsWritablePointerType(tokens, i))))
            return false;
    }
    return true;
}

} // namespace kernlathe
