#pragma once

#include "core/model/Program.h"

#include <functional>

namespace clang {
class ASTContext;
class SourceLocation;
class SourceManager;
} // namespace clang

namespace kernlathe {

struct ParseResult {
    Diagnostics diagnostics;
    std::string missingInclude; ///< The file that the parse ended at, for lack of it.
    int missingIncludeLine = 0;
};

/// Parses the text, which can reach no file, and hands the syntax tree to `visit`, even if there were errors.
ParseResult parse(const Code& code, const std::vector<std::string>& arguments,
                  const std::function<void(clang::ASTContext&)>& visit);

/// Where the user wrote it, or used the macro that it came from.
Place placeOf(const clang::SourceManager& files, clang::SourceLocation location, const LineMap& lines);

} // namespace kernlathe
