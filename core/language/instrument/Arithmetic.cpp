#include "core/language/instrument/Arithmetic.h"

#include "core/language/parse/Syntax.h"

#include <llvm/ADT/DenseSet.h>

#include <map>
#include <set>

namespace kernlathe {

namespace {

/// A GPU needs about so many instructions for a division or a function such as sin.
constexpr uint32_t slowOperation = 8;

struct Cost {
    uint32_t operations = 0;
    uint32_t flops = 0;
};

bool isDouble(clang::QualType type)
{
    return laneTypeOf(type)->isSpecificBuiltinType(clang::BuiltinType::Double);
}

Cost costOfBuiltIn(const std::string& name)
{
    static const std::map<std::string_view, Cost> several{{"mad", {2, 2}},           {"fma", {2, 2}},
                                                          {"mix", {3, 3}},           {"dot", {2, 2}},
                                                          {"cross", {3, 3}},         {"length", {4, 2}},
                                                          {"fast_length", {3, 2}},   {"distance", {5, 3}},
                                                          {"normalize", {5, 3}},     {"fast_normalize", {4, 3}},
                                                          {"fast_distance", {4, 3}}, {"smoothstep", {8, 6}}};
    static const std::set<std::string_view> slow{
        "acos",      "acosh",  "asin",  "asinh", "atan",  "atan2", "atanh", "cbrt",  "cos",   "cosh",
        "cospi",     "erf",    "erfc",  "exp",   "exp10", "exp2",  "expm1", "fmod",  "hypot", "lgamma",
        "log",       "log10",  "log1p", "log2",  "pow",   "pown",  "powr",  "rootn", "rsqrt", "sin",
        "remainder", "sincos", "sinh",  "sinpi", "sqrt",  "tan",   "tanh",  "tgamma"};
    if (const auto found = several.find(name); found != several.end())
        return found->second;
    if (slow.contains(name))
        return {slowOperation, 1};
    if (name.starts_with("native_") || name.starts_with("half_"))
        return {2, 1};
    const bool onlyMoves = name.starts_with("get_") || name.starts_with("vload") || name.starts_with("vstore") ||
                           name.starts_with("read_") || name.starts_with("write_") || name.starts_with("shuffle");
    return {name.empty() || onlyMoves ? 0U : 1U, 0};
}

/// For one lane, and the type that it works in.
std::pair<Cost, clang::QualType> costOf(const clang::Expr& part)
{
    if (const auto* operation = llvm::dyn_cast<clang::BinaryOperator>(&part)) {
        const auto* compound = llvm::dyn_cast<clang::CompoundAssignOperator>(operation);
        const clang::BinaryOperatorKind kind =
            compound ? clang::BinaryOperator::getOpForCompoundAssignment(operation->getOpcode())
                     : operation->getOpcode();
        const clang::QualType type = compound ? compound->getComputationResultType() : part.getType();
        if (kind == clang::BO_Assign || kind == clang::BO_Comma)
            return {{}, type};
        const bool divides = kind == clang::BO_Div || kind == clang::BO_Rem;
        const bool byConstant = llvm::isa<clang::IntegerLiteral>(operation->getRHS()->IgnoreParenImpCasts());
        return {{divides && !byConstant ? slowOperation : 1, 1}, type};
    }
    if (const auto* operation = llvm::dyn_cast<clang::UnaryOperator>(&part))
        return {{operation->isIncrementDecrementOp() || operation->isArithmeticOp() ? 1U : 0U, 0}, part.getType()};
    if (const auto* call = llvm::dyn_cast<clang::CallExpr>(&part); call && call->getNumArgs() > 0)
        return {costOfBuiltIn(builtInCalledBy(call)), call->getArg(0)->getType()};
    return {{llvm::isa<clang::ConditionalOperator>(part) ? 1U : 0U, 0}, part.getType()};
}

} // namespace

Arithmetic arithmeticOf(const clang::Stmt& statement, const clang::ASTContext& context)
{
    Arithmetic sum;
    llvm::DenseSet<const clang::Stmt*> varying;
    const Body body(&statement);
    for (const clang::Stmt* each : body.statements()) {
        const auto* part = llvm::dyn_cast<clang::Expr>(each);
        if (!part)
            continue;
        const auto* name = llvm::dyn_cast<clang::DeclRefExpr>(part);
        const auto* variable = name ? llvm::dyn_cast<clang::VarDecl>(name->getDecl()) : nullptr;
        const bool isConstant = variable && variable->getType().isConstQualified() && variable->getInit() &&
                                variable->getInit()->isEvaluatable(context);
        if (!varying.contains(part) && (!variable || isConstant) && !builtInCalledBy(part).starts_with("get_"))
            continue;
        varying.insert(body.parentOf(part));
        const auto [cost, type] = costOf(*part);
        const auto* vector = type->getAs<clang::VectorType>();
        const uint32_t lanes = vector ? vector->getNumElements() : 1;
        const uint32_t flops = laneTypeOf(type)->isRealFloatingType() ? cost.flops * lanes : 0;
        sum.operations += cost.operations * lanes;
        sum.flops += flops;
        sum.doubles += isDouble(type) ? flops : 0;
        const auto* cast = llvm::dyn_cast<clang::ImplicitCastExpr>(part);
        const bool widens =
            cast ? cast->getCastKind() == clang::CK_FloatingCast && isDouble(type)
                 : llvm::isa<clang::CompoundAssignOperator>(part) && isDouble(type) && !isDouble(part->getType());
        sum.promotesFloat = sum.promotesFloat || widens;
    }
    return sum;
}

} // namespace kernlathe
