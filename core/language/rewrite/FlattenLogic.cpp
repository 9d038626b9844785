#include "core/language/rewrite/Passes.h"

#include <fmt/core.h>

namespace kernlathe {
namespace {

using clang::BinaryOperator;

bool isTruthValue(const clang::Expr& expression)
{
    const clang::Expr* bare = expression.IgnoreParenImpCasts();
    if (const auto* binary = llvm::dyn_cast<BinaryOperator>(bare))
        return binary->isComparisonOp() || binary->isLogicalOp();
    const auto* unary = llvm::dyn_cast<clang::UnaryOperator>(bare);
    return unary && unary->getOpcode() == clang::UO_LNot;
}

class Flattener {
public:
    explicit Flattener(Pass& pass) : m_pass(pass), m_context(pass.context), m_edits(pass.edits) {}

    void flatten(const BinaryOperator& logic)
    {
        const bool leftHasEffect = hasEffect(*logic.getLHS());
        const bool rightHasEffect = hasEffect(*logic.getRHS());
        m_effects[&logic] = leftHasEffect || rightHasEffect;
        std::string_view obstacle;
        std::vector<const clang::Expr*> overflowing;
        if (rightHasEffect)
            obstacle = "its right side has a side effect, or calls a function that may have one";
        else if (leftHasEffect)
            obstacle = "its left side has a side effect, which must come first";
        else if (!m_edits.canReplace(logic.getOperatorLoc()) || !m_edits.canWrap(logic.getSourceRange()))
            obstacle = "it is in a macro that cannot be written out";
        else
            obstacle = hazardIn(*logic.getRHS(), overflowing);
        if (!obstacle.empty()) {
            m_pass.hints.emplace_back(logic.getOperatorLoc(),
                                      fmt::format("this {} stays, because {}", logic.getOpcodeStr().str(), obstacle));
            return;
        }
        llvm::for_each(overflowing, [this](const clang::Expr* each) { letWrapAround(*each); });

        // & and | bind tighter than what they replace, so only the operands need brackets, and a chain stays flat.
        const auto* left = llvm::dyn_cast<BinaryOperator>(logic.getLHS());
        const bool continues = left && left->getOpcode() == logic.getOpcode() && m_flattened.contains(left);
        const auto open = [](const clang::Expr* side) { return isTruthValue(*side) ? "(" : "(("; };
        const auto close = [](const clang::Expr* side) { return isTruthValue(*side) ? ")" : ") != 0)"; };
        m_edits.wrap(logic.getSourceRange(), continues ? "" : open(logic.getLHS()), close(logic.getRHS()));
        m_edits.replace(logic.getOperatorLoc(), fmt::format("{} {} {}", continues ? "" : close(logic.getLHS()),
                                                            logic.getOpcodeStr()[0], open(logic.getRHS())));
        m_flattened.insert(&logic);
    }

private:
    bool hasEffect(const clang::Expr& expression) const
    {
        const auto known = m_effects.find(expression.IgnoreParenImpCasts());
        return known != m_effects.end() ? known->second : expression.HasSideEffects(m_context);
    }

    /// Why the expression must not be evaluated unasked; empty if it may, once `overflowing` wraps around.
    std::string_view hazardIn(const clang::Expr& expression, std::vector<const clang::Expr*>& overflowing) const
    {
        const Body body(&expression);
        for (const clang::Stmt* statement : body.statements()) {
            if (const std::string_view hazard = hazardOf(*statement); !hazard.empty())
                return hazard;
            const auto* operation = llvm::dyn_cast<clang::Expr>(statement);
            if (const clang::SourceLocation at = operation ? overflowAt(*operation) : clang::SourceLocation();
                at.isValid()) {
                if (operation->getType()->isVectorType() || !m_edits.canReplace(at) ||
                    !m_edits.canWrap(operation->getSourceRange()))
                    return "its right side may overflow";
                overflowing.push_back(operation);
            }
        }
        return "";
    }

    std::string_view hazardOf(const clang::Stmt& statement) const
    {
        constexpr std::string_view reads = "its right side reads memory, which the left side may guard";
        constexpr std::string_view converts = "its right side converts a float that may be out of range";
        if (const auto* binary = llvm::dyn_cast<BinaryOperator>(&statement)) {
            if (binary->getType()->isPointerType())
                return reads;
            const bool divides = binary->getOpcode() == clang::BO_Div || binary->getOpcode() == clang::BO_Rem;
            if (divides && binary->getType()->hasIntegerRepresentation() &&
                boundsOf(*binary->getRHS(), m_context).low < 1)
                return "its right side divides by what may be zero";
        } else if (const auto* subscript = llvm::dyn_cast<clang::ArraySubscriptExpr>(&statement)) {
            const auto* array =
                m_context.getAsConstantArrayType(subscript->getBase()->IgnoreParenImpCasts()->getType());
            if (!array || !boundsOf(*subscript->getIdx(), m_context).within({0, array->getSize().getSExtValue() - 1}))
                return reads;
        } else if (const auto* member = llvm::dyn_cast<clang::MemberExpr>(&statement)) {
            return member->isArrow() ? reads : "";
        } else if (const auto* lane = llvm::dyn_cast<clang::ExtVectorElementExpr>(&statement)) {
            return lane->isArrow() ? reads : "";
        } else if (const auto* unary = llvm::dyn_cast<clang::UnaryOperator>(&statement)) {
            return unary->getOpcode() == clang::UO_Deref ? reads : "";
        } else if (const auto* reference = llvm::dyn_cast<clang::DeclRefExpr>(&statement)) {
            const clang::LangAS space = reference->getType().getAddressSpace();
            return space == clang::LangAS::opencl_local || space == clang::LangAS::opencl_global ? reads : "";
        } else if (const auto* cast = llvm::dyn_cast<clang::CastExpr>(&statement)) {
            return cast->getCastKind() == clang::CK_FloatingToIntegral ? converts : "";
        } else if (const auto* call = llvm::dyn_cast<clang::CallExpr>(&statement)) {
            const clang::FunctionDecl* callee = call->getDirectCallee();
            if (!callee || callee->hasBody() || !callee->hasAttr<clang::ConstAttr>())
                return "its right side calls a function that may read memory";
            const std::string name = callee->getNameAsString();
            if (name.starts_with("convert_") && name.find("_sat") == std::string::npos &&
                call->getType()->hasIntegerRepresentation() && call->getArg(0)->getType()->hasFloatingRepresentation())
                return converts;
        } else if (llvm::isa<clang::StmtExpr>(statement)) {
            return "its right side holds statements";
        }
        return "";
    }

    /// The operator, if this is signed arithmetic whose overflow the left side may have been guarding against.
    clang::SourceLocation overflowAt(const clang::Expr& expression) const
    {
        if (!expression.getType()->hasSignedIntegerRepresentation())
            return {};
        if (const auto* unary = llvm::dyn_cast<clang::UnaryOperator>(&expression);
            unary && unary->getOpcode() == clang::UO_Minus &&
            boundsOf(*unary->getSubExpr(), m_context).low == boundsOfType(unary->getType(), m_context).low)
            return unary->getOperatorLoc();
        const auto* binary = llvm::dyn_cast<BinaryOperator>(&expression);
        const bool isArithmetic = binary && (binary->isAdditiveOp() || binary->getOpcode() == clang::BO_Mul) &&
                                  !binary->getLHS()->getType()->isPointerType();
        return isArithmetic && !cannotOverflow(*binary, m_context) ? binary->getOperatorLoc() : clang::SourceLocation();
    }

    /// Unsigned arithmetic gives the same bits, and is defined where signed is not.
    void letWrapAround(const clang::Expr& operation)
    {
        if (!m_wrapping.insert(&operation).second)
            return;
        const char* type = m_context.getTypeSize(operation.getType()) == 64 ? "long" : "int";
        const auto* binary = llvm::dyn_cast<BinaryOperator>(&operation);
        m_edits.wrap(operation.getSourceRange(), fmt::format(fmt::runtime(binary ? "({0})((u{0})(" : "({0})("), type),
                     "))");
        m_edits.replace(overflowAt(operation), binary ? fmt::format(") {} (u{})(", binary->getOpcodeStr().str(), type)
                                                      : fmt::format("-(u{})(", type));
    }

    Pass& m_pass;
    const clang::ASTContext& m_context;
    TokenEdits& m_edits;
    llvm::DenseMap<const clang::Stmt*, bool> m_effects;
    llvm::DenseSet<const clang::Stmt*> m_flattened;
    llvm::DenseSet<const clang::Stmt*> m_wrapping;
};

} // namespace

bool isShortCircuit(const clang::Stmt& statement)
{
    // On vectors, both sides are always evaluated.
    const auto* logic = llvm::dyn_cast<BinaryOperator>(&statement);
    return logic && logic->isLogicalOp() && !logic->getType()->isVectorType();
}

namespace {

uint64_t countShortCircuits(const Survey& survey)
{
    return survey.countStatements([](const clang::Stmt& statement, const Body&) { return isShortCircuit(statement); });
}

void flattenLogic(Pass& pass)
{
    Flattener flattener(pass);
    for (const clang::FunctionDecl* function : functionsOf(pass.context)) {
        const Body body(function->getBody());
        for (const clang::Stmt* statement : body.statements()) {
            if (isShortCircuit(*statement))
                flattener.flatten(*llvm::cast<BinaryOperator>(statement));
        }
    }
}

} // namespace

SourceRewrite rewriteForFlattenLogic()
{
    return {countShortCircuits, flattenLogic, Severity::Note};
}

} // namespace kernlathe
