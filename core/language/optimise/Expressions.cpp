// The Evaluator's literals, conversions and other expressions that are no operators.
#include "core/base/Text.h"
#include "core/language/instrument/Spelling.h"
#include "core/language/optimise/Evaluator.h"

#include <clang/AST/ExprCXX.h>
#include <clang/Lex/Lexer.h>
#include <fmt/format.h>

#include <utility>

namespace kernlathe::optimise {
namespace {

uint64_t lanesOf(clang::QualType type)
{
    const auto* vector = type->getAs<clang::VectorType>();
    return vector ? vector->getNumElements() : 1;
}

} // namespace

Known Evaluator::anyOf(clang::QualType type) const
{
    if (isWhole(type))
        return {.bounds = boundsOfType(type, m_subject.context)};
    return {};
}

Value Evaluator::opaque(std::string text, Rank rank, clang::QualType type)
{
    return {std::move(text), rank, anyOf(type)};
}

Value Evaluator::settled(Value value, clang::QualType type)
{
    if (!isWhole(type))
        return value;
    value.known = integers().tightened(value.known);
    if (!value.known.exact)
        return value;
    const Affine& sum = *value.known.exact;
    const std::string name = spelled(type);
    const auto [text, isLong] = m_unknowns.textOf(sum).value_or(
        std::pair(fmt::format("{}UL", static_cast<uint64_t>(sum.constant)), name != "long"));
    const bool isOneWord = text.find_first_of(" -") == npos;
    value.text = text;
    value.rank = isOneWord ? Rank::Postfix : sum.isConstant() ? Rank::Prefix : Rank::Sum;
    if (name != (isLong ? "long" : "int") || text.ends_with("UL")) {
        value.text = fmt::format("({}){}", name, value.as(Rank::Prefix));
        value.rank = Rank::Prefix;
    }
    return value;
}

Value Evaluator::kept(const Value& value, clang::QualType type, const std::string& stem)
{
    if (type->isVoidType() || (isWhole(type) && value.known.exact))
        return value;
    const std::string name = m_names.fresh(stem);
    say(fmt::format("{} = {};", m_subject.declared(type, name, m_location), value.text), name);
    return {name, Rank::Postfix, value.known};
}

Value Evaluator::valueOf(const clang::Expr* given)
{
    // Drivers allow 256 levels of brackets.
    constexpr int deepest = 200;
    const clang::Expr* expression = given->IgnoreParens();
    spend(*expression);
    if (++m_nesting > deepest)
        m_subject.refuseAt(m_location, "this expression is nested too deeply.");
    const clang::QualType type = expression->getType();
    Value value;
    if (const auto* cast = llvm::dyn_cast<clang::CastExpr>(expression)) {
        value = valueOfCast(*cast);
    } else if (const auto* binary = llvm::dyn_cast<clang::BinaryOperator>(expression)) {
        value = valueOfBinary(*binary);
    } else if (const auto* unary = llvm::dyn_cast<clang::UnaryOperator>(expression)) {
        value = valueOfUnary(*unary);
    } else if (const auto* call = llvm::dyn_cast<clang::CallExpr>(expression)) {
        value = valueOfCall(*call);
    } else if (const auto* choice = llvm::dyn_cast<clang::ConditionalOperator>(expression)) {
        value = valueOfChoice(*choice);
    } else if (const auto* list = llvm::dyn_cast<clang::InitListExpr>(expression)) {
        value = valueOfList(*list);
    } else if (const auto* bits = llvm::dyn_cast<clang::AsTypeExpr>(expression)) {
        value = opaque(fmt::format("as_{}({})", spelled(type), valueOf(bits->getSrcExpr()).text), Rank::Postfix, type);
    } else if (const auto* constant = llvm::dyn_cast<clang::ConstantExpr>(expression)) {
        value = valueOf(constant->getSubExpr());
    } else if (llvm::isa<clang::MemberExpr, clang::ExtVectorElementExpr, clang::ArraySubscriptExpr,
                         clang::CompoundLiteralExpr>(expression)) {
        value = read(locationOf(expression), type);
    } else {
        value = valueOfLiteral(*expression);
    }
    --m_nesting;
    return value;
}

Value Evaluator::valueOfLiteral(const clang::Expr& literal)
{
    const clang::QualType type = literal.getType();
    const clang::SourceManager& files = m_subject.context.getSourceManager();
    const clang::LangOptions& language = m_subject.context.getLangOpts();
    if (llvm::isa<clang::ImplicitValueInitExpr>(literal))
        return opaque(type->isScalarType()   ? "0"
                      : type->isVectorType() ? "(" + spelled(type) + ")(0)"
                                             : "{0}",
                      Rank::Prefix, type);
    if (const auto* real = llvm::dyn_cast<clang::FloatingLiteral>(&literal)) {
        llvm::SmallString<32> buffer;
        return {clang::Lexer::getSpelling(files.getSpellingLoc(real->getLocation()), buffer, files, language).str(),
                Rank::Postfix,
                {.magnitude = real->getValueAsApproximateDouble()}};
    }
    // Drivers differ in the values of these names.
    const auto* name = llvm::dyn_cast<clang::DeclRefExpr>(&literal);
    if (name && !files.isWrittenInMainFile(files.getSpellingLoc(name->getDecl()->getLocation())) &&
        files.isInSystemHeader(name->getDecl()->getLocation()))
        return opaque(name->getDecl()->getNameAsString(), Rank::Postfix, type);
    if (m_location.isMacroID() && !files.isWrittenInMainFile(files.getSpellingLoc(m_location))) {
        const std::string macro = clang::Lexer::getImmediateMacroName(m_location, files, language).str();
        if (macro.starts_with("CLK_"))
            return opaque(macro, Rank::Postfix, type);
        if (macro.starts_with("FP_ILOGB"))
            m_subject.refuseAt(m_location, fmt::format("drivers differ in the value of {}.", macro));
    }
    const bool isConstant =
        llvm::isa<clang::IntegerLiteral, clang::CharacterLiteral, clang::CXXBoolLiteralExpr,
                  clang::UnaryExprOrTypeTraitExpr, clang::OffsetOfExpr, clang::DeclRefExpr>(literal);
    const std::optional<Wide> constant = isConstant ? constantOf(literal, m_subject.context) : std::nullopt;
    if (!constant)
        m_subject.refuseAt(m_location, "the analysis does not know this expression.");
    return settled({.known = Known::of(*constant)}, type);
}

Value Evaluator::convert(const Value& value, clang::QualType from, clang::QualType to)
{
    const std::string name = spelled(to);
    if (name == spelled(from))
        return value;
    Value result = opaque(fmt::format("({}){}", name, value.as(Rank::Prefix)), Rank::Prefix, to);
    if (to->isBooleanType()) {
        if (isWhole(from) && !value.known.bounds.within({0, 1}))
            result.known = value.known.constant() ? Known::of(1) : result.known;
        else if (isWhole(from))
            result.known = value.known;
    } else if (isWhole(from) && isWhole(to)) {
        result.known = integers().converted(value.known, to);
    } else if (isWhole(from) && to->isRealFloatingType() && !to->isHalfType()) {
        result.known.magnitude = static_cast<double>(std::max(-value.known.bounds.low, value.known.bounds.high));
    } else if (from->isRealFloatingType() && to->isRealFloatingType() && !to->isHalfType()) {
        result.known.magnitude = value.known.magnitude;
    }
    return settled(result, to);
}

Value Evaluator::valueOfCast(const clang::CastExpr& cast)
{
    const clang::Expr* operand = cast.getSubExpr();
    const clang::QualType type = cast.getType();
    switch (cast.getCastKind()) {
    case clang::CK_LValueToRValue: {
        const auto* literal = llvm::dyn_cast<clang::CompoundLiteralExpr>(operand->IgnoreParens());
        return literal && type->isVectorType() ? valueOf(literal->getInitializer()) : read(locationOf(operand), type);
    }
    case clang::CK_IntToOCLSampler: return valueOf(operand);
    case clang::CK_ToVoid: discard(operand); return {};
    case clang::CK_ArrayToPointerDecay: return locationOf(operand).whole;
    case clang::CK_NullToPointer:
        return {fmt::format("({})0", spelled(type)), Rank::Prefix, {.memory = Known::ownMemory}};
    case clang::CK_NoOp:
    case clang::CK_BitCast:
    case clang::CK_AddressSpaceConversion: {
        Value value = valueOf(operand);
        if (type->isPointerType())
            return {fmt::format("({}){}", spelled(type), value.as(Rank::Prefix)), Rank::Prefix, value.known};
        if (spelled(type) == spelled(operand->getType()))
            return value;
        break;
    }
    case clang::CK_VectorSplat:
        return opaque(fmt::format("({})({})", spelled(type), valueOf(operand).text), Rank::Prefix, type);
    case clang::CK_IntegralCast:
    case clang::CK_IntegralToBoolean:
    case clang::CK_IntegralToFloating:
    case clang::CK_FloatingToIntegral:
    case clang::CK_FloatingToBoolean:
    case clang::CK_FloatingCast:
    case clang::CK_PointerToBoolean: {
        const Value value = valueOf(operand);
        // A compiler multiplies constants as it reads them, and would no longer fuse such a product with a sum.
        const bool isNewConstant =
            type->isRealFloatingType() && value.known.constant() && !constantOf(*operand, m_subject.context);
        const Value converted = convert(value, operand->getType(), type);
        return isNewConstant ? kept(converted, type) : converted;
    }
    case clang::CK_PointerToIntegral:
    case clang::CK_IntegralToPointer: m_subject.refuseAt(cast.getBeginLoc(), "it treats an address as a number.");
    default: break;
    }
    m_subject.refuseAt(cast.getBeginLoc(), "the analysis does not know this conversion.");
}

Value Evaluator::valueOfList(const clang::InitListExpr& list)
{
    const clang::QualType type = list.getType();
    std::vector<std::string> items;
    uint64_t lanes = 0;
    for (const clang::Expr* item : list.inits()) {
        if (type->isScalarType())
            return valueOf(item);
        items.push_back(valueOf(item).text);
        lanes += lanesOf(item->getType());
    }
    if (type->isUnionType() || (type->isVectorType() && lanes != lanesOf(type)))
        m_subject.refuseAt(list.getBeginLoc(), "the analysis does not know this initializer.");
    if (type->isVectorType())
        return opaque(fmt::format("({})({})", spelled(type), joined(items)), Rank::Prefix, type);
    return opaque("{" + (items.empty() ? "0" : joined(items)) + "}", Rank::Postfix, type);
}

Value Evaluator::valueOfChoice(const clang::ConditionalOperator& choice)
{
    const clang::QualType type = choice.getType();
    const auto joinedAs = [&](const Value& test, const Value& yes, const Value& no) {
        return fmt::format("{} ? {} : {}", test.as(Rank::Or), yes.as(Rank::Or), no.as(Rank::Choice));
    };
    if (choice.getCond()->getType()->isVectorType()) {
        const Value test = valueOf(choice.getCond());
        const Value yes = valueOf(choice.getTrueExpr());
        return opaque(joinedAs(test, yes, valueOf(choice.getFalseExpr())), Rank::Choice, type);
    }
    Condition condition = conditionOf(choice.getCond());
    if (const std::optional<Wide> known = condition.value.known.constant()) {
        const Value value = valueOf(*known != 0 ? choice.getTrueExpr() : choice.getFalseExpr());
        // A product must not be fused with a sum that the ?: kept it from.
        return value.rank == Rank::Postfix || isWhole(type) ? value : kept(value, type);
    }
    Value yes;
    Value no;
    m_state = std::move(condition.ifTrue);
    Listing ifTrue = block([&] { yes = valueOf(choice.getTrueExpr()); });
    const State afterTrue = std::exchange(m_state, std::move(condition.ifFalse));
    Listing ifFalse = block([&] { no = valueOf(choice.getFalseExpr()); });
    m_state = either(afterTrue, m_state, m_unknowns);
    const Known known = either(yes.known, no.known);
    if (ifTrue.empty() && ifFalse.empty())
        return type->isVoidType() ? Value{} : settled({joinedAs(condition.value, yes, no), Rank::Choice, known}, type);
    const std::string name = m_names.fresh("chosen");
    if (!type->isVoidType()) {
        say(m_subject.declared(type, name, m_location) + ";", name);
        ifTrue.push_back({fmt::format("{} = {};", name, yes.text), 0, name});
        ifFalse.push_back({fmt::format("{} = {};", name, no.text), 0, name});
    }
    sayBranches(condition.value, std::move(ifTrue), std::move(ifFalse));
    return settled({name, Rank::Postfix, known}, type);
}

} // namespace kernlathe::optimise
