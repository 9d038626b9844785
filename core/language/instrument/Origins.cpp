#include "core/language/instrument/Origins.h"

#include <clang/AST/Attr.h>

namespace kernlathe {

namespace {

constexpr const char* noBounds = "(ulong2)0";

} // namespace

bool hasBounds(clang::QualType type)
{
    return type->isPointerType() || type->isImageType() || type->isSamplerT();
}

Origins::Origins(FunctionEdits& edits) : m_edits(edits)
{
    for (const clang::Stmt* statement : edits.body.statements()) {
        const auto* operation = llvm::dyn_cast<clang::UnaryOperator>(statement);
        if (operation && operation->getOpcode() == clang::UO_AddrOf)
            m_escaped.insert(namedBy(operation->getSubExpr()));
    }
}

std::string Origins::unknown()
{
    m_edits.all.hasUnknownOrigins = true;
    return noBounds;
}

bool Origins::isNull(const clang::Expr& pointer) const
{
    const clang::Expr& bare = *pointer.IgnoreParenCasts();
    return bare.getType()->isIntegerType() && constantOf(bare, m_edits.context) == 0;
}

const clang::VarDecl* Origins::followed(const clang::Expr& name) const
{
    const auto* variable = llvm::dyn_cast_or_null<clang::VarDecl>(namedBy(&name));
    return variable && variable->getType()->isPointerType() && spaceNameOf(variable->getType()) == "private" &&
                   !m_escaped.contains(variable)
               ? variable
               : nullptr;
}

std::string Origins::shadowOf(const clang::VarDecl& variable)
{
    if (const auto* parameter = llvm::dyn_cast<clang::ParmVarDecl>(&variable))
        return fmt::format("kli_b{}", parameter->getFunctionScopeIndex());
    std::string& name = m_shadows[&variable];
    if (name.empty())
        name = m_edits.temporary("ulong2", noBounds);
    return name;
}

std::string Origins::ofVariable(const clang::VarDecl& pointer)
{
    return m_escaped.contains(&pointer) ? noBounds : shadowOf(pointer);
}

std::string Origins::ofStorage(const clang::VarDecl& variable)
{
    if (variable.getType()->isIncompleteType())
        return unknown();
    const std::string name = variable.getNameAsString();
    const std::string start = spaceNameOf(variable.getType()) == "local" ? fmt::format("KLI_LOCAL_ADDRESS(&{})", name)
                                                                         : addressText(variable.getType(), "&" + name);
    return fmt::format("kli_bounds({}, sizeof {}, {})", start, name, m_edits.idOf(variable));
}

std::string Origins::ofLvalue(const clang::Expr& lvalue)
{
    const clang::Expr& bare = *lvalue.IgnoreParens();
    if (const auto* variable = llvm::dyn_cast_or_null<clang::VarDecl>(namedBy(&bare)))
        return ofStorage(*variable);
    if (const auto* member = llvm::dyn_cast<clang::MemberExpr>(&bare))
        return member->isArrow() ? of(*member->getBase()) : ofLvalue(*member->getBase());
    if (const auto* subscript = llvm::dyn_cast<clang::ArraySubscriptExpr>(&bare))
        return of(*subscript->getBase());
    if (const auto* operation = llvm::dyn_cast<clang::UnaryOperator>(&bare);
        operation && operation->getOpcode() == clang::UO_Deref)
        return of(*operation->getSubExpr());
    return unknown();
}

std::string Origins::ofCast(const clang::CastExpr& cast)
{
    const clang::Expr& from = *cast.getSubExpr();
    if (cast.getCastKind() == clang::CK_ArrayToPointerDecay)
        return ofLvalue(from);
    if (cast.getCastKind() != clang::CK_LValueToRValue)
        return from.getType()->isPointerType() ? of(from) : unknown();
    const clang::VarDecl* variable = followed(from);
    return variable ? shadowOf(*variable) : unknown();
}

std::string Origins::ofCall(const clang::CallExpr& call)
{
    if (builtInCalledBy(&call).starts_with("to_") && call.getNumArgs() == 1)
        return of(*call.getArg(0));
    const clang::FunctionDecl* callee = call.getDirectCallee();
    if (!callee || !m_edits.all.instrumented.contains(callee->getFirstDecl()))
        return unknown();
    std::string& result = m_results[&call];
    if (result.empty())
        result = m_edits.temporary("ulong2", noBounds);
    return result;
}

std::string Origins::ofSampler(const clang::Expr& sampler)
{
    constexpr int clamps = 4;
    const clang::Expr& bare = *sampler.IgnoreParenCasts();
    const auto* variable = llvm::dyn_cast_or_null<clang::VarDecl>(namedBy(&bare));
    if (variable && variable->getType()->isSamplerT() && llvm::isa<clang::ParmVarDecl>(variable))
        return shadowOf(*variable);
    if (variable && variable->getInit())
        return ofSampler(*variable->getInit());
    const std::optional<__int128> flags = constantOf(bare, m_edits.context);
    if (!flags)
        m_edits.addGap(sampler.getBeginLoc(), "coordinates are not checked for a sampler whose flags are unknown");
    return fmt::format("kli_bounds(0, {}, 0)", static_cast<int>(flags.value_or(clamps) & 15));
}

std::string Origins::of(const clang::Expr& pointer)
{
    const clang::Expr& bare = *pointer.IgnoreParens();
    if (bare.getType()->isSamplerT())
        return ofSampler(bare);
    if (bare.getType()->isImageType()) {
        const auto* parameter = llvm::dyn_cast_or_null<clang::ParmVarDecl>(namedBy(&bare));
        return parameter ? shadowOf(*parameter) : noBounds;
    }
    if (isNull(bare))
        return noBounds;
    if (const auto* cast = llvm::dyn_cast<clang::CastExpr>(&bare))
        return ofCast(*cast);
    if (const auto* call = llvm::dyn_cast<clang::CallExpr>(&bare))
        return ofCall(*call);
    if (const auto* operation = llvm::dyn_cast<clang::UnaryOperator>(&bare)) {
        if (operation->getOpcode() == clang::UO_AddrOf)
            return ofLvalue(*operation->getSubExpr());
        const clang::VarDecl* variable = followed(*operation->getSubExpr());
        return variable ? shadowOf(*variable) : unknown();
    }
    if (const auto* operation = llvm::dyn_cast<clang::BinaryOperator>(&bare)) {
        if (!operation->isAssignmentOp())
            return of(operation->isCommaOp() || !operation->getLHS()->getType()->isPointerType()
                          ? *operation->getRHS()
                          : *operation->getLHS());
        const clang::VarDecl* variable = followed(*operation->getLHS());
        return variable ? shadowOf(*variable) : unknown();
    }
    const auto* choice = llvm::dyn_cast<clang::ConditionalOperator>(&bare);
    if (!choice)
        return unknown();
    if (!m_results.contains(choice)) {
        const std::string chosen = m_results[choice] = m_edits.temporary("ulong2", noBounds);
        copyTo(chosen, *choice->getTrueExpr());
        copyTo(chosen, *choice->getFalseExpr());
    }
    return m_results.at(choice);
}

void Origins::copyTo(const std::string& bounds, const clang::Expr& pointer)
{
    // A null pointer is outside any bounds, and must stay a constant.
    if (isNull(pointer))
        return;
    const std::string origin = of(pointer);
    if (origin != bounds && m_edits.canEdit(pointer))
        m_edits.addAfter(pointer, fmt::format("{} = {}", bounds, origin));
}

void Origins::passArguments(const clang::CallExpr& call)
{
    const clang::FunctionDecl* callee = call.getDirectCallee();
    if (!callee || !m_edits.all.instrumented.contains(callee->getFirstDecl()))
        return;
    callee = callee->getDefinition();
    std::string further = call.getNumArgs() == 0 ? "" : ", ";
    further += callee->hasAttr<clang::OpenCLKernelAttr>() ? "KLI_KERNEL_CONTEXT" : "KLI_CONTEXT";
    // Bounds that an argument itself works out are ready in time, since Clang evaluates arguments from the left.
    for (unsigned i = 0; i < callee->getNumParams(); ++i) {
        if (hasBounds(callee->getParamDecl(i)->getType()))
            further += ", " + of(*call.getArg(i));
    }
    if (callee->getReturnType()->isPointerType())
        further += ", &" + ofCall(call);
    m_edits.all.tokens.insertBefore(call.getRParenLoc(), further);
}

void Origins::follow(const clang::Stmt& statement)
{
    if (const auto* call = llvm::dyn_cast<clang::CallExpr>(&statement)) {
        passArguments(*call);
    } else if (const auto* size = llvm::dyn_cast<clang::UnaryExprOrTypeTraitExpr>(&statement)) {
        // Such a call is never made, but must still have all its arguments.
        const Body operand(size->isArgumentType() ? nullptr : size->getArgumentExpr());
        for (const clang::Stmt* part : operand.statements()) {
            if (llvm::isa<clang::CallExpr>(part))
                follow(*part);
        }
    } else if (const auto* leaving = llvm::dyn_cast<clang::ReturnStmt>(&statement)) {
        if (m_edits.function.getReturnType()->isPointerType() && leaving->getRetValue())
            copyTo("*kli_returned", *leaving->getRetValue());
    } else if (const auto* assignment = llvm::dyn_cast<clang::BinaryOperator>(&statement)) {
        const clang::VarDecl* variable = followed(*assignment->getLHS());
        if (variable && assignment->getOpcode() == clang::BO_Assign)
            copyTo(shadowOf(*variable), *assignment->getRHS());
    } else if (const auto* declarations = llvm::dyn_cast<clang::DeclStmt>(&statement)) {
        for (const clang::Decl* each : declarations->decls()) {
            const auto* variable = llvm::dyn_cast<clang::VarDecl>(each);
            if (!variable || !variable->getType()->isPointerType() || variable->hasGlobalStorage() ||
                !variable->getInit() || m_escaped.contains(variable))
                continue;
            const auto* list = llvm::dyn_cast<clang::InitListExpr>(variable->getInit());
            if (!list || list->getNumInits() == 1)
                copyTo(shadowOf(*variable), list ? *list->getInit(0) : *variable->getInit());
        }
    }
}

} // namespace kernlathe
