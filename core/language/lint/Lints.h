#pragma once

#include "core/language/parse/Syntax.h"
#include "core/model/Program.h"

namespace kernlathe {

/// Adds warnings about what is likely a mistake, and errors for what no device can run. Clang has accepted the source.
void lint(const clang::ASTContext& context, Program& program);

/// Ends the code with an #error for each of the lints' errors. A driver that is asked about the source then refuses it
/// in the same words, where it would otherwise accept it and crash. Call it once Clang is done with the text.
void passErrorsToDriver(Program& program);

/// Where the lints put what they find.
class Linter {
public:
    Linter(const clang::ASTContext& syntax, Program& program);

    /// Nothing is said where a comment allows it, nor twice at one place. `suffix` after the token there mends it.
    void warn(clang::SourceLocation location, std::string_view id, const std::string& sentence,
              const std::string& suffix = "");
    /// The same for an error.
    void forbid(clang::SourceLocation location, std::string_view id, const std::string& sentence);

    const clang::ASTContext& context;

private:
    bool isAllowed(std::string_view id, unsigned line) const;
    /// Null if it is not to be said.
    Diagnostic* add(Severity severity, clang::SourceLocation location, std::string_view id,
                    const std::string& sentence);

    Program& m_program;
    std::vector<std::string_view> m_lines;
    std::vector<std::string_view> m_allowedEverywhere;
};

/// Barriers that only some work-items reach, and local memory that is shared without one.
void lintGroups(const clang::FunctionDecl& function, const Body& body, Linter& linter);

/// Recursion, and functions that are defined nowhere, where a kernel leads to them.
void lintCalls(Linter& linter);

void lintSamplers(Linter& linter);

} // namespace kernlathe
