#pragma once

#include "core/language/parse/Syntax.h"
#include "core/language/rewrite/TokenEdits.h"
#include "core/model/Program.h"

namespace kernlathe {

/// One workaround's turn at a source that Clang has accepted.
struct Pass {
    const clang::ASTContext& context;
    TokenEdits& edits;
    Code& code;
    bool capsLoops = false;
    std::vector<std::pair<clang::SourceLocation, std::string>> hints; ///< What stays as it is, and why.
};

void flattenLogic(Pass& pass);
void compactDivisions(Pass& pass);
void passStructsInBuffers(Pass& pass);
void copyStructsByField(Pass& pass);

// What these passes look for.
bool isShortCircuit(const clang::Stmt& statement);
bool isCostlyDivision(const clang::Stmt& statement, const clang::ASTContext& context);
bool isRiskyCopy(const clang::Stmt& statement, const Body& body, const clang::ASTContext& context);
bool isLooseRecord(clang::QualType type, const clang::ASTContext& context);
bool isPlainInline(const clang::FunctionDecl& function);

} // namespace kernlathe
