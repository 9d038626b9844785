#pragma once

#include "core/language/parse/Syntax.h"
#include "core/model/Optimised.h"

#include <set>

namespace kernlathe::optimise {

/// A kernel that is to be rewritten, with what is known of its launches.
class Subject {
public:
    /// Throws an Error if the source does not define the kernel, or calls it.
    Subject(const clang::ASTContext& syntax, const Code& source, LaunchFacts given);

    [[noreturn]] void refuseAt(clang::SourceLocation location, const std::string& reason) const;
    Diagnostic noteAt(clang::SourceLocation location, const std::string& reason) const;

    /// The type as a cast writes it. Throws an Error if it has no name.
    std::string spelled(clang::QualType type, clang::SourceLocation location) const;
    /// "global const uchar* src" or "int weights[5]", without the variable's own qualifiers.
    std::string declared(clang::QualType type, const std::string& name, clang::SourceLocation location) const;

    /// A pointer to it may exist.
    bool escapes(const clang::VarDecl* variable) const { return m_escaping.contains(variable); }
    /// Nothing changes it after its declaration.
    bool isFixed(const clang::VarDecl* variable) const
    {
        return variable->getType().isConstant(context) || !m_changing.contains(variable);
    }

    size_t sharerOf(size_t parameter) const { return facts.arguments.at(parameter).firstSharer; }

    const clang::ASTContext& context;
    const Code& code;
    LaunchFacts facts;
    const clang::FunctionDecl* kernel = nullptr;

private:
    std::set<const clang::VarDecl*> m_escaping;
    std::set<const clang::VarDecl*> m_changing;
};

/// The variable that the expression names, or names a member, a lane or an element of. Otherwise null.
const clang::VarDecl* variableHolding(const clang::Expr* expression);

/// What the statement assigns to, increments or decrements. Otherwise null.
const clang::Expr* targetOf(const clang::Stmt* statement);

} // namespace kernlathe::optimise
