#include "core/language/instrument/NonFinite.h"

#include "core/base/Text.h"

namespace kernlathe {

namespace {

/// It looks at the bits, since options such as -cl-fast-relaxed-math make isfinite() always true.
std::string finiteTest(const std::string& value, clang::QualType type, const clang::ASTContext& context)
{
    const auto* vector = type->getAs<clang::VectorType>();
    const uint64_t bits = context.getTypeSize(vector ? vector->getElementType() : type);
    const std::string integer = std::string(nameOf(scalarWith(bits, false, false).value())) +
                                (vector ? std::to_string(vector->getNumElements()) : "");
    const char* exponent = bits == 16 ? "0x7c00" : bits == 32 ? "0x7f800000" : "0x7ff0000000000000UL";
    return fmt::format("{0}((as_{1}({2}) & ({1}){3}) != ({1}){3})", vector ? "all" : "", integer, value, exponent);
}

bool isArithmetic(const clang::Expr& expression)
{
    const auto* operation = llvm::dyn_cast<clang::BinaryOperator>(&expression);
    return operation && (operation->isAdditiveOp() || operation->isMultiplicativeOp());
}

/// Whether the function works its result out, and does not fetch it from memory or from another work-item.
bool computes(const std::string& name)
{
    return !name.empty() && name.find("group") == npos && !name.starts_with("vload") && !name.starts_with("atom") &&
           !name.starts_with("read_") && !name.starts_with("__builtin");
}

} // namespace

bool NonFiniteTests::findOperands(const clang::Expr& part, std::vector<const clang::Expr*>& operands)
{
    if (!part.getType()->hasFloatingRepresentation())
        return true;
    if (llvm::APFloat constant(0.0); !isArithmetic(part) && part.EvaluateAsFloat(constant, m_edits.context))
        return constant.isFinite();
    const auto* cast = llvm::dyn_cast<clang::ImplicitCastExpr>(&part);
    const auto* sign = llvm::dyn_cast<clang::UnaryOperator>(&part);
    if (!isArithmetic(part) && !llvm::isa<clang::ParenExpr>(part) &&
        !(cast && cast->getCastKind() != clang::CK_LValueToRValue) && !(sign && sign->isArithmeticOp())) {
        operands.push_back(&part);
        return true;
    }
    m_inChains.insert(&part);
    bool areFinite = true;
    for (const clang::Stmt* child : part.children())
        areFinite = findOperands(*llvm::cast<clang::Expr>(child), operands) && areFinite;
    return areFinite;
}

void NonFiniteTests::test(const clang::Expr& result, const std::vector<const clang::Expr*>& operands,
                          std::string areFinite)
{
    if (!m_edits.canEdit(result) || !llvm::all_of(operands, [&](const auto* each) { return m_edits.canEdit(*each); }))
        return;
    const auto hold = [&](const clang::Expr& value) {
        return m_edits.temporary(m_edits.spell(value.getType().getCanonicalType()));
    };
    std::vector<std::string> held;
    for (const clang::Expr* operand : operands)
        areFinite += " && " + finiteTest(held.emplace_back(hold(*operand)), operand->getType(), m_edits.context);
    const std::string value = hold(result);
    m_edits.wrap(result, fmt::format("({} = (", value),
                 fmt::format("), kli_result(kli_record, kli_run, {}, !{}{}), {})",
                             m_edits.addSite({Site::Kind::NonFinite}, result.getExprLoc()),
                             finiteTest(value, result.getType(), m_edits.context), areFinite, value));
    for (size_t i = 0; i < operands.size(); ++i)
        m_edits.wrap(*operands[i], fmt::format("({} = (", held[i]), "))");
}

void NonFiniteTests::add(const clang::Stmt& statement)
{
    const auto* result = llvm::dyn_cast<clang::Expr>(&statement);
    if (!result || !result->getType()->hasFloatingRepresentation() || m_inChains.contains(result))
        return;
    std::vector<const clang::Expr*> operands;
    // The sum of two constants may stand where the compiler needs its value.
    if (llvm::APFloat constant(0.0);
        result->EvaluateAsFloat(constant, m_edits.context) && (constant.isFinite() || !isArithmetic(*result)))
        return;
    if (isArithmetic(*result)) {
        if (findOperands(*result, operands))
            test(*result, operands, "");
    } else if (const auto old = m_edits.oldValues.find(result); old != m_edits.oldValues.end()) {
        if (findOperands(*llvm::cast<clang::BinaryOperator>(result)->getRHS(), operands))
            test(*result, operands, " && " + finiteTest(old->second.first, old->second.second, m_edits.context));
    } else if (const auto* cast = llvm::dyn_cast<clang::CastExpr>(result)) {
        const clang::Expr& from = *cast->getSubExpr();
        if (cast->getCastKind() == clang::CK_FloatingCast &&
            m_edits.context.getTypeSize(from.getType()) > m_edits.context.getTypeSize(cast->getType()))
            test(*result, {&from}, "");
    } else if (computes(builtInCalledBy(result))) {
        for (const clang::Expr* argument : llvm::cast<clang::CallExpr>(result)->arguments()) {
            if (argument->getType()->hasFloatingRepresentation())
                operands.push_back(argument);
        }
        test(*result, operands, "");
    }
}

} // namespace kernlathe
