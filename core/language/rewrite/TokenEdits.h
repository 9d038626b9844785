#pragma once

#include "core/model/LineMap.h"

#include <clang/Basic/SourceLocation.h>

#include <map>
#include <optional>
#include <set>
#include <unordered_map>

namespace clang {
class Preprocessor;
class Token;
} // namespace clang

namespace kernlathe {

/// Changes to the tokens that the parser saw, turned into changes to the text. Where a change falls inside a macro,
/// that one use of it is written out. The compiler's own macros never are, as their values differ between drivers.
class TokenEdits {
public:
    /// Records the tokens of the parse that follows.
    void watch(clang::Preprocessor& preprocessor);

    /// False within the compiler's own macros, and within a use of a macro that would mean something else written out.
    bool canReplace(clang::SourceRange tokens) const;
    bool canWrap(clang::SourceRange tokens) const;

    void replace(clang::SourceRange tokens, std::string text);

    /// Wraps nest as their ranges do. Of two around the same tokens, the first is the outer one.
    void wrap(clang::SourceRange tokens, std::string open, std::string close);
    /// These stand outside all wraps at that token, in the order of the calls.
    void insertBefore(clang::SourceLocation token, const std::string& text);
    void insertAfter(clang::SourceLocation token, std::string text);
    /// Also before any attributes that precede the token.
    void insertBeforeDeclaration(clang::SourceLocation token, const std::string& text);

    /// Puts a definition, unless it has been put already, before the declaration at file scope that starts at
    /// `declaration`, or without one at the top of the text.
    void define(const std::string& definition, clang::SourceLocation declaration = {});

    /// Writes out each use of the text's variadic macros, and makes plain macros of them. If one use cannot be written
    /// out, nothing is changed and its place is returned.
    std::optional<clang::SourceLocation> writeOutVariadicMacros();

    /// The tokens with the changes so far. They must be ones that canReplace() allows.
    std::string textOf(clang::SourceRange tokens) const;

    /// Empty if nothing changed.
    std::vector<TextEdit> finish(std::string_view text) const;

private:
    struct Token {
        std::string spelling;
        size_t unit = 0;
        bool followsSpace = false;
        bool isCompilers = false; ///< From the body of one of the compiler's macros.
    };

    /// A token of the text, or the use of a macro with all the tokens that it gives.
    struct Unit {
        size_t begin = 0;
        size_t end = 0;
        size_t firstToken = 0;
        size_t lastToken = 0;
        bool isMacro = false;
        bool isFrozen = false;
    };

    struct Change {
        std::multimap<size_t, std::string, std::greater<>> opens;  ///< By the range's last token.
        std::multimap<size_t, std::string, std::greater<>> closes; ///< By its first.
        std::optional<std::string> replacement;
        std::string definitions;
    };

    struct VariadicUse {
        size_t begin = 0;
        size_t end = 0;
        clang::SourceLocation location;
        bool isInCondition = false;
    };

    friend class DirectiveWatcher;

    void add(const clang::Preprocessor& preprocessor, clang::SourceLocation location, Token token, size_t length);
    void see(const clang::Preprocessor& preprocessor, const clang::Token& token);
    std::optional<size_t> indexOf(clang::SourceLocation location) const;
    std::string opening(size_t token) const;
    std::string closing(size_t token) const;
    std::string written(size_t first, size_t last) const;
    bool mustWriteOut(const Unit& unit) const;

    std::vector<Token> m_tokens;
    std::vector<Unit> m_units;
    std::unordered_map<unsigned, size_t> m_indices;
    std::map<size_t, Change> m_changes;
    std::vector<TextEdit> m_otherEdits; ///< Of text that gave the parser no tokens.
    std::vector<VariadicUse> m_variadicUses;
    std::vector<TextEdit> m_plainDefinitions; ///< That would make plain macros of the variadic ones.
    std::string m_prelude;
    std::set<std::string> m_defined;

    // While watching.
    clang::SourceLocation m_lastCompilerMacro;
    std::set<clang::SourceLocation> m_openCompilerMacros;
    bool m_lastNamesMacro = false;
};

} // namespace kernlathe
