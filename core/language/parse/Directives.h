#pragma once

#include <optional>
#include <string>
#include <vector>

namespace kernlathe {

/// A preprocessor line, with comments and line continuations taken out.
struct Directive {
    size_t firstLine = 0; ///< From 0.
    size_t lastLine = 0;
    std::string name; ///< "include".
    std::string rest;
    bool startsInComment = false;
};

/// A source file as lines, with its directives found.
struct ScannedFile {
    std::vector<std::string> lines;
    std::vector<Directive> directives;
    std::string guard; ///< The macro whose #ifndef encloses the whole file, if one does.
    bool once = false; ///< It has #pragma once.
};

/// Takes any line ends and a byte-order mark. A file that is one C++ raw string is read as its contents.
ScannedFile scanFile(std::string_view bytes);

/// The identifiers in a directive's text.
std::vector<std::string_view> identifiersIn(std::string_view text);

/// The line with spaces in place of its comments and its quoted texts. `inComment` is carried from line to line.
std::string codeOfLine(std::string_view line, bool& inComment);

/// What a #define says.
struct MacroDefinition {
    std::string name;
    std::vector<std::string> parameters;
    std::string body;
    bool isVariadic = false;
};

/// Unset for any other directive.
std::optional<MacroDefinition> definitionIn(const Directive& directive);

} // namespace kernlathe
