#pragma once

#include "core/language/instrument/FunctionEdits.h"

namespace kernlathe {

/// Whether values of that type travel with bounds: pointers, images and samplers.
bool hasBounds(clang::QualType type);

/// Carries the bounds of each pointer along with it, so that an access is held against the memory that the pointer came
/// from, and not against whatever lies at its address. Each pointer variable has a second variable for that.
///
/// The bounds are lost when a pointer is stored in memory or made from an integer. The program then looks them up by
/// the address.
class Origins {
public:
    explicit Origins(FunctionEdits& edits);

    /// An expression for the pointer's bounds, which holds once the pointer has been evaluated.
    std::string of(const clang::Expr& pointer);
    /// The bounds of the variable itself.
    std::string ofStorage(const clang::VarDecl& variable);
    /// The bounds of what it points to.
    std::string ofVariable(const clang::VarDecl& pointer);
    /// The name of the variable or parameter that has its bounds.
    std::string shadowOf(const clang::VarDecl& variable);

    /// Passes bounds on where the statement assigns, declares, passes or returns a pointer.
    void follow(const clang::Stmt& statement);

private:
    std::string unknown();
    std::string ofLvalue(const clang::Expr& lvalue);
    std::string ofCast(const clang::CastExpr& cast);
    std::string ofCall(const clang::CallExpr& call);
    std::string ofSampler(const clang::Expr& sampler);
    void copyTo(const std::string& bounds, const clang::Expr& pointer);
    void passArguments(const clang::CallExpr& call);
    bool isNull(const clang::Expr& pointer) const;
    const clang::VarDecl* followed(const clang::Expr& name) const;

    FunctionEdits& m_edits;
    std::set<const clang::Decl*> m_escaped; ///< Pointer variables whose own address is taken.
    std::map<const clang::VarDecl*, std::string> m_shadows;
    std::map<const clang::Expr*, std::string> m_results; ///< Of calls and of ?:.
};

} // namespace kernlathe
