#include "core/language/parse/Directives.h"

#include "core/base/Text.h"

#include <algorithm>

namespace kernlathe {
namespace {

/// Skips the comments that may stand before a raw string, such as a licence.
size_t afterComments(std::string_view text)
{
    size_t at = text.find_first_not_of(whitespace);
    while (at != npos && (text.substr(at).starts_with("//") || text.substr(at).starts_with("/*"))) {
        const size_t end = text[at + 1] == '/' ? text.find_first_of("\r\n", at) : text.find("*/", at + 2);
        at = end == npos ? npos : text.find_first_not_of(whitespace, end + (text[at + 1] == '/' ? 1 : 2));
    }
    return at;
}

/// Blanks the delimiters, so that lines and columns stay where they are.
void unwrapRawString(std::string& text)
{
    const size_t start = afterComments(text);
    if (start == npos || text.compare(start, 2, "R\"") != 0)
        return;
    const size_t open = text.find('(', start);
    if (open == npos || open - start > 18)
        return;
    const std::string closing = std::string(")").append(text, start + 2, open - start - 2).append("\"");
    const size_t close = text.find(closing, open);
    if (close == npos)
        return;
    const size_t tail = text.find_first_not_of("; \t\r\n", close + closing.size());
    if (tail != npos && afterComments(std::string_view(text).substr(tail)) != npos)
        return;
    text.resize(close);
    text.replace(start, open + 1 - start, open + 1 - start, ' ');
}

/// Appends the line less its comments to `code`.
void stripComments(std::string_view line, bool& inComment, std::string& code)
{
    char quote = 0;
    for (size_t i = 0; i < line.size(); ++i) {
        const std::string_view two = line.substr(i, 2);
        if (inComment) {
            inComment = two != "*/";
            i += inComment ? 0 : 1;
        } else if (quote == 0 && two == "//") {
            return;
        } else if (quote == 0 && two == "/*") {
            inComment = true;
            code += ' ';
            ++i;
        } else if (quote != 0 && line[i] == '\\') {
            code += two;
            ++i;
        } else {
            code += line[i];
            if (line[i] == quote)
                quote = 0;
            else if (quote == 0 && (line[i] == '"' || line[i] == '\''))
                quote = line[i];
        }
    }
}

/// Joins the lines that backslashes continue, and leaves `line` at the last of them.
std::string spliced(const std::vector<std::string>& lines, size_t& line)
{
    std::string text = lines[line];
    for (; line + 1 < lines.size() && trimmed(lines[line]).ends_with('\\'); text += lines[++line])
        text.resize(text.rfind('\\'));
    return text;
}

std::string guardOf(const std::vector<Directive>& directives)
{
    size_t first = 0;
    while (first < directives.size() && directives[first].name == "pragma")
        ++first;
    if (directives.size() < first + 3 || directives[first + 1].name != "define")
        return "";
    const std::vector<std::string_view> defined = identifiersIn(directives[first + 1].rest);
    if (defined.empty())
        return "";
    std::string test = directives[first].name + directives[first].rest;
    std::erase_if(test, [](char c) { return c == ' ' || c == '\t' || c == '(' || c == ')'; });
    std::string macro(defined[0]);
    if (test != "ifndef" + macro && test != "if!defined" + macro)
        return "";
    int depth = 0;
    for (size_t i = first; i < directives.size(); ++i) {
        const std::string& name = directives[i].name;
        depth += (name.starts_with("if") ? 1 : 0) - (name == "endif" ? 1 : 0);
        if ((depth == 0) != (i + 1 == directives.size()) || (depth == 1 && name.starts_with("el")))
            return "";
    }
    return macro;
}

} // namespace

ScannedFile scanFile(std::string_view bytes)
{
    std::string text(withoutByteOrderMark(bytes));
    unwrapRawString(text);
    ScannedFile file;
    for (std::string_view rest = text; !rest.empty();)
        file.lines.emplace_back(takeLine(rest));

    bool inComment = false;
    int depth = 0;
    bool hasCodeOutsideConditions = false;
    for (size_t line = 0; line < file.lines.size(); ++line) {
        Directive directive{line, line, "", "", inComment};
        std::string code;
        stripComments(spliced(file.lines, line), inComment, code);
        if (!trimmed(code).starts_with('#')) {
            hasCodeOutsideConditions = hasCodeOutsideConditions || (depth == 0 && !trimmed(code).empty());
            continue;
        }
        while (inComment && line + 1 < file.lines.size())
            stripComments(spliced(file.lines, ++line), inComment, code);
        const std::string_view words = trimmed(trimmed(code).substr(1));
        const auto nameLength = static_cast<size_t>(std::ranges::find_if_not(words, isWordCharacter) - words.begin());
        directive.lastLine = line;
        directive.name = words.substr(0, nameLength);
        directive.rest = trimmed(words.substr(nameLength));
        depth += (directive.name.starts_with("if") ? 1 : 0) - (directive.name == "endif" ? 1 : 0);
        file.once = file.once || (directive.name == "pragma" && directive.rest == "once");
        file.directives.push_back(std::move(directive));
    }
    if (!hasCodeOutsideConditions)
        file.guard = guardOf(file.directives);
    return file;
}

std::vector<std::string_view> identifiersIn(std::string_view text)
{
    std::vector<std::string_view> names;
    for (size_t start = 0, end = 0; start < text.size(); start = end + 1) {
        for (end = start; end < text.size() && isWordCharacter(text[end]);)
            ++end;
        if (end > start && !isDigit(text[start]))
            names.push_back(text.substr(start, end - start));
    }
    return names;
}

std::string codeOfLine(std::string_view line, bool& inComment)
{
    std::string code(line.size(), ' ');
    char quote = 0;
    for (size_t i = 0; i < line.size(); ++i) {
        const std::string_view two = line.substr(i, 2);
        if (quote != 0) {
            quote = line[i] == quote ? '\0' : quote;
            i += line[i] == '\\' ? 1 : 0;
        } else if (two == (inComment ? "*/" : "/*")) {
            inComment = !inComment;
            ++i;
        } else if (!inComment && two == "//") {
            break;
        } else if (!inComment && (line[i] == '"' || line[i] == '\'')) {
            quote = line[i];
        } else if (!inComment) {
            code[i] = line[i];
        }
    }
    return code;
}

std::optional<MacroDefinition> definitionIn(const Directive& directive)
{
    std::string_view rest = directive.rest;
    const auto length = static_cast<size_t>(std::ranges::find_if_not(rest, isWordCharacter) - rest.begin());
    if (directive.name != "define" || length == 0)
        return std::nullopt;
    MacroDefinition definition{std::string(rest.substr(0, length))};
    rest.remove_prefix(length);
    if (const size_t close = rest.find(')'); rest.starts_with('(') && close != npos) {
        for (const std::string_view parameter : identifiersIn(rest.substr(0, close)))
            definition.parameters.emplace_back(parameter);
        definition.isVariadic = rest.substr(0, close).find("...") != npos;
        rest.remove_prefix(close + 1);
    }
    definition.body = trimmed(rest);
    return definition;
}

} // namespace kernlathe
