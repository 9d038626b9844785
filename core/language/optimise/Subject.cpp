#include "core/language/optimise/Subject.h"

#include "core/base/Refuse.h"
#include "core/language/instrument/Spelling.h"
#include "core/language/parse/Parse.h"

namespace kernlathe::optimise {
namespace {

/// What the statement takes the address of. Otherwise null.
const clang::Expr* addressedBy(const clang::Stmt* statement, const Body& body)
{
    if (const auto* unary = llvm::dyn_cast<clang::UnaryOperator>(statement))
        return unary->getOpcode() == clang::UO_AddrOf ? unary->getSubExpr() : nullptr;
    const auto* cast = llvm::dyn_cast<clang::CastExpr>(statement);
    return cast && cast->getCastKind() == clang::CK_ArrayToPointerDecay &&
                   !llvm::isa_and_nonnull<clang::ArraySubscriptExpr>(body.parentOf(cast))
               ? cast->getSubExpr()
               : nullptr;
}

} // namespace

const clang::VarDecl* variableHolding(const clang::Expr* expression)
{
    while (expression) {
        expression = expression->IgnoreParens();
        if (const auto* name = llvm::dyn_cast<clang::DeclRefExpr>(expression))
            return llvm::dyn_cast<clang::VarDecl>(name->getDecl());
        const clang::Expr* whole = nullptr;
        if (const auto* member = llvm::dyn_cast<clang::MemberExpr>(expression))
            whole = member->getBase();
        else if (const auto* lane = llvm::dyn_cast<clang::ExtVectorElementExpr>(expression))
            whole = lane->getBase();
        else if (const auto* element = llvm::dyn_cast<clang::ArraySubscriptExpr>(expression))
            whole = element->getBase();
        expression = whole ? whole->IgnoreParenImpCasts() : nullptr;
        if (expression && expression->getType()->isPointerType())
            return nullptr;
    }
    return nullptr;
}

const clang::Expr* targetOf(const clang::Stmt* statement)
{
    if (const auto* binary = llvm::dyn_cast<clang::BinaryOperator>(statement))
        return binary->isAssignmentOp() ? binary->getLHS() : nullptr;
    const auto* unary = llvm::dyn_cast<clang::UnaryOperator>(statement);
    return unary && unary->isIncrementDecrementOp() ? unary->getSubExpr() : nullptr;
}

Subject::Subject(const clang::ASTContext& syntax, const Code& source, LaunchFacts given)
    : context(syntax), code(source), facts(std::move(given))
{
    for (const clang::FunctionDecl* function : functionsOf(context)) {
        kernel = function->getName() == facts.kernel ? function : kernel;
        const Body body(function->getBody());
        for (const clang::Stmt* statement : body.statements()) {
            const clang::VarDecl* addressed = variableHolding(addressedBy(statement, body));
            m_escaping.insert(addressed);
            m_changing.insert({addressed, variableHolding(targetOf(statement))});
            const auto* call = llvm::dyn_cast<clang::CallExpr>(statement);
            if (call && call->getDirectCallee() && call->getDirectCallee()->getName() == facts.kernel)
                refuseAt(call->getBeginLoc(), "another kernel calls it.");
        }
    }
    if (!kernel || kernel->getNumParams() != facts.arguments.size())
        refuse({}, "the source does not define it.");
    if (kernel->getPreviousDecl() || kernel->getMostRecentDecl() != kernel)
        refuseAt(kernel->getLocation(), "it is declared more than once.");
}

Diagnostic Subject::noteAt(clang::SourceLocation location, const std::string& reason) const
{
    return {placeOf(context.getSourceManager(), location, code.lines), Severity::Note, reason};
}

void Subject::refuseAt(clang::SourceLocation location, const std::string& reason) const
{
    refuse(noteAt(location, reason).place, "{}", reason);
}

std::string Subject::spelled(clang::QualType type, clang::SourceLocation location) const
{
    if (type->isImageType() || type->isSamplerT() || type->isEventT())
        return type.getCanonicalType().getUnqualifiedType().getAsString();
    const std::string text = spellingOf(type, context);
    if (text.empty())
        refuseAt(location, fmt::format("it uses the type '{}', which cannot be named.", type.getAsString()));
    return text;
}

std::string Subject::declared(clang::QualType type, const std::string& name, clang::SourceLocation location) const
{
    if (const clang::ConstantArrayType* array = context.getAsConstantArrayType(type))
        return declared(array->getElementType(), fmt::format("{}[{}]", name, array->getSize().getZExtValue()),
                        location);
    return spelled(type, location) + " " + name;
}

} // namespace kernlathe::optimise
