#pragma once

#include "core/language/parse/Syntax.h"
#include "core/language/rewrite/TokenEdits.h"
#include "core/model/Program.h"

namespace kernlathe {

/// What one rewrite works with. Clang has accepted the source.
struct Pass {
    const clang::ASTContext& context;
    TokenEdits& edits;
    Code& code;
    bool capsLoops = false;
    std::vector<std::pair<clang::SourceLocation, std::string>> hints; ///< What stays as it is, and why.
};

/// A source that Clang has accepted, in which each rewrite counts what it would change.
struct Survey {
    struct Function {
        const clang::FunctionDecl& declaration;
        Body body;
    };

    const clang::ASTContext& context;
    const Code& code;
    std::vector<Function> functions;

    uint64_t countStatements(const std::function<bool(const clang::Stmt&, const Body&)>& matches) const;
    /// Counts among the types of parameters, variables that are used, members and explicit casts. A pointer counts as
    /// what it points to.
    uint64_t countTypes(const std::function<bool(clang::QualType)>& matches) const;
};

/// The part of a workaround that needs Clang. Its WorkaroundInfo says when it is used.
struct SourceRewrite {
    /// Null if WorkaroundInfo::appliesTo decides instead.
    uint64_t (*countTargets)(const Survey&) = nullptr;
    void (*apply)(Pass&) = nullptr;
    /// Of its hints. What is left as it is may give a wrong result, unless the rewrite only makes a build cheaper.
    Severity hintSeverity = Severity::Warning;
};

// Each is defined in a file that is named after it.
#define KERNLATHE_WORKAROUND(Name, id)
#define KERNLATHE_REWRITE(Name, id) SourceRewrite rewriteFor##Name();
#include "core/model/Workarounds.inc"

// Shared between rewrites, and with the lints.
bool isShortCircuit(const clang::Stmt& statement);
bool isCostlyDivision(const clang::Stmt& statement, const clang::ASTContext& context);
bool isRiskyCopy(const clang::Stmt& statement, const Body& body, const clang::ASTContext& context);
bool isLooseRecord(clang::QualType type, const clang::ASTContext& context);

} // namespace kernlathe
