#pragma once

#include "core/language/Syntax.h"
#include "core/model/Program.h"

namespace kernlathe {

/// Adds warnings about what is legal, and likely a mistake. The source has no errors.
void lint(const clang::ASTContext& context, Program& program);

/// Where the lints put what they find.
class Linter {
public:
    Linter(const clang::ASTContext& syntax, Program& program);

    /// Nothing is said where a comment allows it, nor twice at one place. `suffix` after the token there mends it.
    void warn(clang::SourceLocation location, std::string_view id, const std::string& sentence,
              const std::string& suffix = "");

    const clang::ASTContext& context;

private:
    bool isAllowed(std::string_view id, unsigned line) const;

    Program& m_program;
    std::vector<std::string_view> m_lines;
    std::vector<std::string_view> m_allowedEverywhere;
};

/// Barriers that only some work-items reach, and local memory that is shared without one.
void lintGroups(const clang::FunctionDecl& function, const Body& body, Linter& linter);

} // namespace kernlathe
