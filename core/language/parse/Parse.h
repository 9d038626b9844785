#pragma once

#include "core/model/Program.h"

#include <functional>

namespace clang {
class ASTContext;
class FrontendAction;
class Preprocessor;
class SourceLocation;
class SourceManager;
} // namespace clang

namespace kernlathe {

class TokenEdits;

struct ParseResult {
    Diagnostics diagnostics;
    std::string missingInclude; ///< The file that the parse ended at, for lack of it.
    int missingIncludeLine = 0;
    /// Access qualifiers on what is no image, by their raw SourceLocation.
    std::vector<std::pair<unsigned, Place>> strayQualifiers;
};

/// Parses the text, which can reach no file, and hands the syntax tree to `visit`, even if there were errors.
/// `edits` learns its tokens.
ParseResult parse(const Code& code, const std::vector<std::string>& arguments,
                  const std::function<void(clang::ASTContext&)>& visit, TokenEdits* edits = nullptr);

/// The same, but `watch` may add callbacks to the preprocessor first.
ParseResult parseWatching(const Code& code, const std::vector<std::string>& arguments,
                          const std::function<void(clang::ASTContext&)>& visit,
                          const std::function<void(clang::Preprocessor&)>& watch);

/// Has Clang do something else with the text than parse it.
Diagnostics runClang(const Code& code, const std::vector<std::string>& arguments, clang::FrontendAction& action);

/// Where the user wrote it, or used the macro that it came from.
Place placeOf(const clang::SourceManager& files, clang::SourceLocation location, const LineMap& lines);

} // namespace kernlathe
