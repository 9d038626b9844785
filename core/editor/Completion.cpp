#include "core/editor/Completion.h"

#include "core/base/Text.h"
#include "core/editor/BuiltIns.h"

#include <set>

namespace kernlathe {
namespace {

void dropTrailingSpace(std::string_view& text)
{
    text = text.substr(0, text.find_last_not_of(whitespace) + 1);
}

std::string_view takeLastWord(std::string_view& text)
{
    size_t start = text.size();
    while (start > 0 && isWordCharacter(text[start - 1]))
        --start;
    const std::string_view word = text.substr(start);
    text = text.substr(0, start);
    return word;
}

bool takeMemberOperator(std::string_view& text)
{
    dropTrailingSpace(text);
    const size_t size = (text.ends_with('.') ? 1 : 0) + (text.ends_with("->") ? 2 : 0);
    text.remove_suffix(size);
    return size > 0;
}

/// Removes the subscripts and arguments at the end of the text. Of `(*p)` it leaves `(*p`.
void dropBrackets(std::string_view& text)
{
    for (dropTrailingSpace(text); text.ends_with(']') || text.ends_with(')'); dropTrailingSpace(text)) {
        size_t open = text.size();
        for (int depth = 0; open > 0 && (depth > 0 || open == text.size());) {
            --open;
            depth +=
                (text[open] == ']' || text[open] == ')' ? 1 : 0) - (text[open] == '[' || text[open] == '(' ? 1 : 0);
        }
        const bool isGrouping = text[open] == '(' && (open == 0 || !isWordCharacter(text[open - 1]));
        text = text.substr(0, isGrouping ? text.size() - 1 : open);
    }
}

bool isInScope(const Symbol& symbol, const Cursor& cursor)
{
    return symbol.owner.empty() &&
           (symbol.lastLine == 0 ||
            (symbol.place.file == cursor.file && symbol.place.line <= cursor.line && cursor.line <= symbol.lastLine));
}

const Symbol* resolve(Cursor cursor, const std::vector<Symbol>& symbols, int depth)
{
    constexpr int longestChain = 32;
    const std::string_view name = takeLastWord(cursor.before);
    const bool isMember = takeMemberOperator(cursor.before);
    dropBrackets(cursor.before);
    const Symbol* holder = isMember && depth < longestChain ? resolve(cursor, symbols, depth + 1) : nullptr;
    if (isMember && (!holder || holder->record.empty()))
        return nullptr;
    // The last one declared is the innermost.
    const Symbol* found = nullptr;
    for (const Symbol& symbol : symbols) {
        if (symbol.name == name && (holder ? symbol.owner == holder->record : isInScope(symbol, cursor)) &&
            (!found || found->lastLine == 0 || symbol.lastLine != 0))
            found = &symbol;
    }
    return found || isMember ? found : findNamed(builtInSymbols(), name);
}

std::vector<std::string> membersOf(const Symbol& holder, const std::vector<Symbol>& symbols)
{
    std::vector<std::string> names;
    for (const Symbol& symbol : symbols) {
        if (!holder.record.empty() && symbol.owner == holder.record)
            names.push_back(symbol.name);
    }
    const auto lanes = static_cast<uint64_t>(holder.lanes);
    for (uint64_t lane = 0; lane < lanes; ++lane)
        names.push_back(laneName(vectorType(Scalar::Int, lanes), lane));
    if (lanes > 0)
        names.insert(names.end(), {"lo", "hi", "even", "odd"});
    return names;
}

} // namespace

std::vector<std::string> completionsAt(const Cursor& cursor, const std::vector<Symbol>& symbols)
{
    Cursor holder = cursor;
    const std::string_view start = takeLastWord(holder.before);
    std::vector<std::string> names;
    if (takeMemberOperator(holder.before)) {
        dropBrackets(holder.before);
        if (const Symbol* symbol = resolve(holder, symbols, 0))
            names = membersOf(*symbol, symbols);
    } else {
        names = namesOf(builtInSymbols());
        for (const Symbol& symbol : symbols) {
            if (isInScope(symbol, cursor))
                names.push_back(symbol.name);
        }
    }
    std::erase_if(names, [&](const std::string& name) { return !name.starts_with(start); });
    const std::set<std::string> ordered(names.begin(), names.end());
    return {ordered.begin(), ordered.end()};
}

const Symbol* symbolAt(const Cursor& cursor, const std::vector<Symbol>& symbols)
{
    return resolve(cursor, symbols, 0);
}

std::optional<CallTip> callTipAt(const Cursor& cursor, const std::vector<Symbol>& symbols)
{
    int depth = 0;
    int commas = 0;
    for (size_t at = cursor.before.size(); at-- > 0;) {
        const char c = cursor.before[at];
        if (c == ';' || c == '{' || c == '}')
            break;
        commas += c == ',' && depth == 0 ? 1 : 0;
        depth += (c == ')' || c == ']' ? 1 : 0) - (c == '(' || c == '[' ? 1 : 0);
        if (depth >= 0)
            continue;
        Cursor callee{cursor.file, cursor.line, cursor.before.substr(0, at)};
        dropTrailingSpace(callee.before);
        const Symbol* symbol = c == '(' ? resolve(callee, symbols, 0) : nullptr;
        if (symbol && symbol->kind == Symbol::Kind::Function) {
            CallTip tip{symbol->detail, 0, symbol->detail.find('(')};
            for (int i = 0; i <= commas && tip.end + 1 < tip.signature.size(); ++i) {
                tip.start = tip.end + (i == 0 ? 1 : 2);
                tip.end = std::min(tip.signature.find(',', tip.start), tip.signature.size() - 1);
            }
            return tip;
        }
        depth = commas = 0;
    }
    return std::nullopt;
}

} // namespace kernlathe
