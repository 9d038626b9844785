#pragma once

#include "core/language/instrument/Spelling.h"
#include "core/language/parse/Syntax.h"
#include "core/language/rewrite/TokenEdits.h"
#include "core/model/Instrumented.h"

#include <fmt/format.h>

#include <map>
#include <set>

namespace kernlathe {

/// What the instrumenting of all functions shares.
struct ProgramEdits {
    const clang::ASTContext& context;
    TokenEdits& tokens;
    Instrumented& program;
    bool isForCpu = false;
    std::set<const clang::FunctionDecl*> instrumented; ///< By their first declarations.
    std::map<const clang::VarDecl*, size_t> variables;
    std::map<const void*, size_t> types;
    bool hasGlobalVariables = false;
    bool hasUnknownOrigins = false;
    bool hasGenericPointers = false;
    bool readsConstants = false;
};

/// The tools for instrumenting one function.
///
/// Nothing moves and nothing is evaluated twice: text is only put around expressions, and values wait in temporaries
/// that are declared at the function's start. Parents are edited before their children, so that the first wrap of some
/// tokens is the outermost.
class FunctionEdits {
public:
    FunctionEdits(ProgramEdits& shared, const clang::FunctionDecl& definition);

    bool traces() const { return all.program.instruments >= Instruments::Trace; }
    bool profiles() const { return all.program.instruments == Instruments::Profile; }
    /// The Site::order of what happens just before the statement, and just after it. The number after that is free.
    uint32_t orderBefore(const clang::Stmt& statement) const { return 3 * m_ranges.lookup(&statement).first; }
    uint32_t orderAfter(const clang::Stmt& statement) const { return 3 * m_ranges.lookup(&statement).second + 1; }
    Place placeOf(clang::SourceLocation location) const;
    std::string spell(clang::QualType type) const { return spellingOf(type, context); }
    /// Notes that something is not instrumented. `what` is a sentence without its full stop.
    void addGap(clang::SourceLocation location, const std::string& what);
    /// Whether the expression can be wrapped. If not, that is noted as a gap.
    bool canEdit(const clang::Stmt& expression);
    void wrap(const clang::Stmt& expression, std::string open, std::string close);
    /// Has `action` follow the expression, and keeps its value. The value of a struct must be given as `again`.
    void addAfter(const clang::Expr& expression, const std::string& action, const std::string& again = "");

    std::string temporary(const std::string& type, const std::string& first = "");
    size_t addSite(Site site, clang::SourceLocation location);
    size_t typeIndexOf(clang::QualType type);
    size_t idOf(const clang::VarDecl& variable);
    /// Makes the sinks large enough, and returns the one for that access.
    std::string sinkFor(const std::string& space, bool isWritten, uint64_t size);
    /// All that must stand at the function's start.
    std::string declarations() const;

    ProgramEdits& all;
    const clang::ASTContext& context;
    const clang::FunctionDecl& function;
    const Body body;
    /// For compound assignments to floats: a temporary with the value before, and its type.
    std::map<const clang::Expr*, std::pair<std::string, clang::QualType>> oldValues;
    /// Elements that need no test where `kli_proven` is 1; see LoopVersions.h.
    std::set<const clang::Expr*> proven;

private:
    int lastLineOfScope(const clang::VarDecl& variable) const;

    std::map<const clang::Decl*, const clang::Stmt*> m_declarations;
    /// The positions in `body` of each statement's first part, and of itself.
    llvm::DenseMap<const clang::Stmt*, std::pair<uint32_t, uint32_t>> m_ranges;
    std::string m_temporaries;
    size_t m_count = 0;
    uint64_t m_privateSinkBytes = 0;
};

} // namespace kernlathe
