#include "core/language/parse/PlaceMacros.h"

#include "core/base/Files.h"
#include "core/base/Text.h"
#include "core/language/parse/Directives.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <set>

namespace kernlathe {
namespace {

/// Each stand-in is as long as the name that it replaces, so that columns stay.
struct PlaceMacro {
    std::string_view name;
    std::string_view standIn;
};
constexpr std::array<PlaceMacro, 3> placeMacros{
    {{"__LINE__", "KL__LINE"}, {"__FILE__", "KL__FILE"}, {"__FILE_NAME__", "KL__FILE_NAME"}}};

/// The names whose expansion may reach one of them. Pasting tokens can reach any name.
std::set<std::string, std::less<>> namesThatMayUsePlace(const std::vector<Directive>& directives)
{
    std::vector<std::string> open = namesOf(placeMacros);
    std::multimap<std::string, std::string> users;
    for (const Directive& directive : directives) {
        const std::optional<MacroDefinition> definition = definitionIn(directive);
        if (!definition)
            continue;
        if (definition->body.find("##") != npos)
            open.push_back(definition->name);
        for (const std::string_view used : identifiersIn(definition->body))
            users.emplace(used, definition->name);
    }
    std::set<std::string, std::less<>> names;
    while (!open.empty()) {
        const auto [name, isNew] = names.insert(open.back());
        open.pop_back();
        for (auto [user, end] = users.equal_range(*name); isNew && user != end; ++user)
            open.push_back(user->second);
    }
    return names;
}

std::string placeValue(const PlaceMacro& macro, const Place& place, const std::string& folder)
{
    if (macro.name == "__LINE__")
        return std::to_string(place.line);
    const std::filesystem::path path =
        std::filesystem::path(canonicalPath(folderOf(place.file))) / std::filesystem::path(place.file).filename();
    return cStringLiteral(macro.name == "__FILE__" ? path.lexically_proximate(folder).string()
                                                   : path.filename().string());
}

} // namespace

std::vector<int> resolvePlaceMacros(Code& code, const std::string& folder)
{
    std::vector<PlaceMacro> used;
    std::ranges::copy_if(placeMacros, std::back_inserter(used),
                         [&](const PlaceMacro& macro) { return code.text.find(macro.name) != npos; });
    if (used.empty())
        return {};
    ScannedFile scanned = scanFile(code.text);
    const auto names = namesThatMayUsePlace(scanned.directives);
    const std::string start = canonicalPath(folder);
    const LineMap old = std::exchange(code.lines, {});
    code.text.clear();
    int lastLine = 0;
    const auto emit = [&](const std::string& line, const Place& origin) {
        code.lines.add(++lastLine, origin);
        code.text.append(line).append("\n");
    };

    std::vector<int> numbers;
    bool inComment = false;
    auto directive = scanned.directives.begin();
    for (size_t first = 0, end = 0; first < scanned.lines.size(); first = end) {
        // Nothing may come between the lines of a directive, or those that a backslash joins.
        const bool isDirective = directive != scanned.directives.end() && directive->firstLine == first;
        const bool startsInComment = inComment;
        bool usesPlace = false;
        do {
            std::string& line = scanned.lines[end++];
            const std::string words = codeOfLine(line, inComment);
            for (const std::string_view word : identifiersIn(words)) {
                usesPlace = usesPlace || names.contains(word);
                if (const PlaceMacro* macro = findNamed(used, word))
                    line.replace(static_cast<size_t>(word.data() - words.data()), word.size(), macro->standIn);
            }
        } while (end < scanned.lines.size() &&
                 (isDirective ? end <= directive->lastLine : trimmed(scanned.lines[end - 1]).ends_with('\\')));

        if (usesPlace && !(isDirective && directive->name == "define")) {
            Place place = old.placeOf(static_cast<int>(first) + 1, 1);
            if (startsInComment)
                emit("*/", place);
            for (const PlaceMacro& macro : used) {
                emit(fmt::format("#undef {}", macro.standIn), place);
                emit(fmt::format("#define {} {}", macro.standIn, placeValue(macro, place, start)), place);
            }
            if (startsInComment)
                emit("/*", place);
        }
        for (size_t line = first; line < end; ++line) {
            emit(scanned.lines[line], old.placeOf(static_cast<int>(line) + 1, 0));
            numbers.push_back(lastLine);
        }
        directive += isDirective ? 1 : 0;
    }
    return numbers;
}

} // namespace kernlathe
