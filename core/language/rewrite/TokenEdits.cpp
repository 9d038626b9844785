#include "core/language/rewrite/TokenEdits.h"

#include "core/base/Text.h"

#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Preprocessor.h>

#include <algorithm>

namespace kernlathe {
namespace {

/// The use of the outermost of the compiler's macros whose body has this token; invalid if there is none.
clang::SourceRange compilerMacroOf(const clang::SourceManager& files, clang::SourceLocation location)
{
    clang::SourceRange use;
    while (location.isMacroID()) {
        if (files.isMacroArgExpansion(location)) {
            location = files.getImmediateSpellingLoc(location);
            continue;
        }
        const clang::SourceLocation spelling = files.getSpellingLoc(location);
        const clang::SourceRange range = files.getImmediateExpansionRange(location).getAsRange();
        if (!files.isWrittenInMainFile(spelling) && !files.isWrittenInScratchSpace(spelling))
            use = range;
        location = range.getBegin();
    }
    return use;
}

bool needsNoSpace(std::string_view before, std::string_view after)
{
    constexpr std::string_view brackets = "()[],; ";
    const bool joinsMember = (before.back() == '.' || after == ".") && !isDigit(after[0]) && !isDigit(before.back());
    return brackets.find(before.back()) != npos || brackets.find(after[0]) != npos || joinsMember;
}

} // namespace

/// Sees what the parser never does.
class DirectiveWatcher final : public clang::PPCallbacks {
public:
    DirectiveWatcher(const clang::Preprocessor& preprocessor, TokenEdits& edits)
        : m_preprocessor(preprocessor), m_edits(edits)
    {
    }

    /// A macro that is written out must keep its _Pragma.
    void PragmaDirective(clang::SourceLocation location, clang::PragmaIntroducerKind introducer) override
    {
        if (introducer != clang::PIK__Pragma || !location.isMacroID())
            return;
        const char* start = static_cast<const clang::Lexer*>(m_preprocessor.getCurrentLexer())->getBufferLocation();
        const std::string text = llvm::StringRef(start).split('\n').first.trim().str();
        m_edits.add(m_preprocessor, location, {"_Pragma(\"" + clang::Lexer::Stringify(text) + "\")", 0, true}, 0);
    }

    void MacroDefined(const clang::Token& name, const clang::MacroDirective* directive) override
    {
        const clang::MacroInfo& macro = *directive->getMacroInfo();
        if (!isOwnVariadic(macro))
            return;
        // It stays defined for conditions that test it, and stands for itself.
        const size_t begin = endOf(name.getLocation());
        m_edits.m_plainDefinitions.push_back(
            {begin, endOf(macro.getDefinitionEndLoc()) - begin, " " + name.getIdentifierInfo()->getName().str()});
    }

    void MacroExpands(const clang::Token& /*name*/, const clang::MacroDefinition& definition, clang::SourceRange range,
                      const clang::MacroArgs* /*arguments*/) override
    {
        if (!isOwnVariadic(*definition.getMacroInfo()))
            return;
        const clang::SourceManager& files = m_preprocessor.getSourceManager();
        const clang::CharSourceRange use = files.getExpansionRange(range);
        m_edits.m_variadicUses.push_back({files.getFileOffset(use.getBegin()), endOf(use.getEnd()), use.getBegin(),
                                          m_preprocessor.isParsingIfOrElifDirective()});
    }

private:
    bool isOwnVariadic(const clang::MacroInfo& macro) const
    {
        return macro.isVariadic() && m_preprocessor.getSourceManager().isWrittenInMainFile(macro.getDefinitionLoc());
    }

    size_t endOf(clang::SourceLocation token) const
    {
        const clang::SourceManager& files = m_preprocessor.getSourceManager();
        return files.getFileOffset(token) +
               clang::Lexer::MeasureTokenLength(token, files, m_preprocessor.getLangOpts());
    }

    const clang::Preprocessor& m_preprocessor;
    TokenEdits& m_edits;
};

void TokenEdits::watch(clang::Preprocessor& preprocessor)
{
    preprocessor.setTokenWatcher([this, &preprocessor](const clang::Token& token) { see(preprocessor, token); });
    preprocessor.addPPCallbacks(std::make_unique<DirectiveWatcher>(preprocessor, *this));
}

void TokenEdits::see(const clang::Preprocessor& preprocessor, const clang::Token& token)
{
    const clang::SourceManager& files = preprocessor.getSourceManager();
    const clang::SourceLocation location = token.getLocation();
    if (token.isAnnotation() || token.is(clang::tok::eof) ||
        !files.isWrittenInMainFile(files.getExpansionLoc(location)))
        return;
    Token seen{preprocessor.getSpelling(token), 0, token.hasLeadingSpace()};
    // Written out, the name of a macro that was held back would be expanded after all.
    bool freezes = token.isExpandDisabled() || (m_lastNamesMacro && token.is(clang::tok::l_paren));
    m_lastNamesMacro = token.getIdentifierInfo() && token.getIdentifierInfo()->hasMacroDefinition();

    // The tokens of a compiler's macro become its name again. Those with an argument give "name(" and ")".
    const clang::SourceRange use = compilerMacroOf(files, location);
    if (use.isValid()) {
        llvm::SmallString<32> buffer;
        const std::string name = preprocessor.getSpelling(files.getSpellingLoc(use.getBegin()), buffer).str();
        freezes = name.ends_with("kernel_exec");
        seen.isCompilers = true;
        if (use.getBegin() == m_lastCompilerMacro)
            seen.spelling.clear();
        else if (use.getBegin() == use.getEnd())
            seen.spelling = name;
        else if (m_openCompilerMacros.insert(use.getBegin()).second)
            seen.spelling = name + "(";
        else
            seen.spelling = std::string(m_openCompilerMacros.erase(use.getBegin()), ')');
    }
    m_lastCompilerMacro = use.getBegin();
    add(preprocessor, location, std::move(seen), token.getLength());
    m_units.back().isFrozen = m_units.back().isFrozen || (freezes && location.isMacroID());
}

void TokenEdits::add(const clang::Preprocessor& preprocessor, clang::SourceLocation location, Token token,
                     size_t length)
{
    const clang::SourceManager& files = preprocessor.getSourceManager();
    const clang::CharSourceRange range = files.getExpansionRange(location);
    const size_t begin = files.getFileOffset(range.getBegin());
    if (m_units.empty() || begin >= m_units.back().end)
        m_units.push_back({begin, begin + length, m_tokens.size(), 0, location.isMacroID()});
    Unit& unit = m_units.back();
    if (unit.isMacro) {
        const size_t end = files.getFileOffset(range.getEnd()) +
                           clang::Lexer::MeasureTokenLength(range.getEnd(), files, preprocessor.getLangOpts());
        if (unit.firstToken == m_tokens.size() || end > unit.end) {
            unit.end = end;
            // A directive among the macro's arguments would be lost.
            std::string_view text(files.getCharacterData(range.getBegin()), end - begin);
            while (!text.empty())
                unit.isFrozen = trimmed(takeLine(text)).starts_with('#') || unit.isFrozen;
        }
    }
    unit.lastToken = m_tokens.size();
    token.unit = m_units.size() - 1;
    m_indices[location.getRawEncoding()] = m_tokens.size();
    m_tokens.push_back(std::move(token));
}

std::optional<size_t> TokenEdits::indexOf(clang::SourceLocation location) const
{
    const auto found = m_indices.find(location.getRawEncoding());
    return found == m_indices.end() ? std::nullopt : std::optional(found->second);
}

bool TokenEdits::canReplace(clang::SourceRange tokens) const
{
    const std::optional<size_t> first = indexOf(tokens.getBegin());
    const std::optional<size_t> last = indexOf(tokens.getEnd());
    if (!first || !last || m_tokens[*first].isCompilers || m_tokens[*last].isCompilers)
        return false;
    return std::none_of(&m_tokens[*first], &m_tokens[*last] + 1,
                        [&](const Token& token) { return m_units[token.unit].isFrozen; });
}

bool TokenEdits::canWrap(clang::SourceRange tokens) const
{
    const std::optional<size_t> first = indexOf(tokens.getBegin());
    const std::optional<size_t> last = indexOf(tokens.getEnd());
    if (!first || !last)
        return false;
    const Unit& opener = m_units[m_tokens[*first].unit];
    const Unit& closer = m_units[m_tokens[*last].unit];
    return (!opener.isFrozen || opener.firstToken == *first) && (!closer.isFrozen || closer.lastToken == *last);
}

void TokenEdits::replace(clang::SourceRange tokens, std::string text)
{
    const size_t first = indexOf(tokens.getBegin()).value();
    for (size_t i = indexOf(tokens.getEnd()).value(); i > first; --i)
        m_changes[i].replacement = "";
    m_changes[first].replacement = std::move(text);
}

void TokenEdits::wrap(clang::SourceRange tokens, std::string open, std::string close)
{
    const size_t first = indexOf(tokens.getBegin()).value();
    const size_t last = indexOf(tokens.getEnd()).value();
    m_changes[first].opens.emplace(last, std::move(open));
    auto& closes = m_changes[last].closes;
    closes.emplace_hint(closes.lower_bound(first), first, std::move(close));
}

void TokenEdits::insertBefore(clang::SourceLocation token, const std::string& text)
{
    m_changes[indexOf(token).value()].definitions += text;
}

void TokenEdits::insertAfter(clang::SourceLocation token, std::string text)
{
    m_changes[indexOf(token).value()].closes.emplace(0, std::move(text));
}

void TokenEdits::insertBeforeDeclaration(clang::SourceLocation token, const std::string& text)
{
    size_t at = indexOf(token).value();
    while (at > 0 && m_tokens[at - 1].spelling == ")") {
        // Back over one __attribute__((...)).
        for (int depth = 0;
             at > 0 && (depth += (m_tokens[at - 1].spelling == ")") - (m_tokens[at - 1].spelling == "(")) > 0;)
            --at;
        at -= std::min<size_t>(at, 2);
    }
    m_changes[at].definitions += text;
}

void TokenEdits::define(const std::string& definition, clang::SourceLocation declaration)
{
    if (!m_defined.insert(definition).second)
        return;
    std::optional<size_t> at = indexOf(declaration);
    if (!at) {
        m_prelude += definition;
        return;
    }
    // Attributes may stand before what Clang takes for the start.
    while (*at > 0 && m_tokens[*at - 1].spelling != ";" && m_tokens[*at - 1].spelling != "}")
        --*at;
    m_changes[*at].definitions += definition;
}

std::optional<clang::SourceLocation> TokenEdits::writeOutVariadicMacros()
{
    std::ranges::stable_sort(m_variadicUses, {}, &VariadicUse::begin);
    std::vector<size_t> firstTokens;
    std::vector<TextEdit> erased;
    for (const VariadicUse& use : m_variadicUses) {
        const auto unit = std::ranges::upper_bound(m_units, use.begin, {}, &Unit::end);
        const bool givesTokens = unit != m_units.end() && unit->begin < use.end;
        if (use.isInCondition || (givesTokens && (unit->isFrozen || unit->begin > use.begin)))
            return use.location;
        if (givesTokens)
            firstTokens.push_back(unit->firstToken);
        else if (erased.empty() || use.begin >= erased.back().offset + erased.back().length)
            erased.push_back({use.begin, use.end - use.begin, " "});
        else
            erased.back().length = std::max(erased.back().length, use.end - erased.back().offset);
    }
    for (const size_t token : firstTokens)
        m_changes[token].replacement = m_tokens[token].spelling;
    m_otherEdits = m_plainDefinitions;
    m_otherEdits.insert(m_otherEdits.end(), erased.begin(), erased.end());
    return std::nullopt;
}

std::string TokenEdits::opening(size_t token) const
{
    std::string text;
    if (const auto change = m_changes.find(token); change != m_changes.end()) {
        text = change->second.definitions;
        for (const auto& [last, open] : change->second.opens)
            text += open;
    }
    return text;
}

std::string TokenEdits::closing(size_t token) const
{
    std::string text;
    if (const auto change = m_changes.find(token); change != m_changes.end()) {
        for (const auto& [first, close] : change->second.closes)
            text += close;
    }
    return text;
}

std::string TokenEdits::written(size_t first, size_t last) const
{
    std::string text;
    for (size_t i = first; i <= last; ++i) {
        const auto change = m_changes.find(i);
        const bool isReplaced = change != m_changes.end() && change->second.replacement;
        const std::string part =
            opening(i) + (isReplaced ? *change->second.replacement : m_tokens[i].spelling) + closing(i);
        if (!text.empty() && !part.empty() && (m_tokens[i].followsSpace || !needsNoSpace(text, part)))
            text += ' ';
        text += part;
    }
    return text;
}

std::string TokenEdits::textOf(clang::SourceRange tokens) const
{
    return written(indexOf(tokens.getBegin()).value(), indexOf(tokens.getEnd()).value());
}

bool TokenEdits::mustWriteOut(const Unit& unit) const
{
    return std::any_of(m_changes.lower_bound(unit.firstToken), m_changes.upper_bound(unit.lastToken),
                       [&](const auto& entry) {
                           const auto& [token, change] = entry;
                           return change.replacement || (token != unit.lastToken && !change.closes.empty()) ||
                                  (token != unit.firstToken && !(change.opens.empty() && change.definitions.empty()));
                       });
}

std::vector<TextEdit> TokenEdits::finish(std::string_view text) const
{
    std::vector<TextEdit> edits;
    const auto put = [&](size_t offset, size_t length, std::string replacement) {
        if (length == 0 && replacement.empty())
            return;
        const bool touchesWord =
            offset > 0 && isWordCharacter(text[offset - 1]) && !replacement.empty() && isWordCharacter(replacement[0]);
        replacement.append(static_cast<size_t>(std::ranges::count(text.substr(offset, length), '\n')), '\n');
        edits.push_back({offset, length, (touchesWord ? " " : "") + replacement});
    };
    put(0, 0, m_prelude);
    for (auto change = m_changes.begin(); change != m_changes.end();) {
        const Unit& unit = m_units[m_tokens[change->first].unit];
        if (unit.isMacro && mustWriteOut(unit)) {
            // The spaces keep the macro's tokens apart from their neighbours.
            put(unit.begin, unit.end - unit.begin, " " + written(unit.firstToken, unit.lastToken) + " ");
        } else if (mustWriteOut(unit)) {
            // Brackets that take an operator's place close up to its operands.
            const std::string token = written(unit.firstToken, unit.lastToken);
            const size_t taken = edits.empty() ? 0 : edits.back().offset + edits.back().length;
            const bool closesUp = unit.begin > std::max<size_t>(taken, 1) && text[unit.begin - 1] == ' ' &&
                                  (token.starts_with(')') || token.starts_with(',') || token.starts_with(' '));
            const size_t begin = unit.begin - (closesUp ? 1 : 0);
            const size_t end = unit.end + (token.ends_with('(') && text.substr(unit.end).starts_with(' ') ? 1 : 0);
            put(begin, end - begin, token);
        } else {
            put(unit.begin, 0, opening(unit.firstToken));
            put(unit.end, 0, closing(unit.lastToken));
        }
        change = m_changes.upper_bound(unit.lastToken);
    }
    edits.insert(edits.end(), m_otherEdits.begin(), m_otherEdits.end());
    std::ranges::stable_sort(edits, {}, &TextEdit::offset);
    return edits;
}

} // namespace kernlathe
