// The Evaluator's operators, assignments and conditions.
#include "core/language/optimise/Evaluator.h"

#include <fmt/format.h>

#include <utility>

namespace kernlathe::optimise {
namespace {

Rank rankOf(clang::BinaryOperatorKind operation)
{
    using Binary = clang::BinaryOperator;
    switch (operation) {
    case clang::BO_And: return Rank::BitAnd;
    case clang::BO_Xor: return Rank::BitXor;
    case clang::BO_Or: return Rank::BitOr;
    case clang::BO_LAnd: return Rank::And;
    case clang::BO_LOr: return Rank::Or;
    default: break;
    }
    if (Binary::isComparisonOp(operation))
        return Binary::isEqualityOp(operation) ? Rank::Equality : Rank::Relation;
    return Binary::isShiftOp(operation) ? Rank::Shift : Binary::isAdditiveOp(operation) ? Rank::Sum : Rank::Product;
}

Value joinedBy(clang::BinaryOperatorKind operation, const Value& left, const Value& right, const Known& known)
{
    const Rank rank = rankOf(operation);
    const auto tighter = static_cast<Rank>(static_cast<int>(rank) - 1);
    return {
        fmt::format("{} {} {}", left.as(rank), clang::BinaryOperator::getOpcodeStr(operation).str(), right.as(tighter)),
        rank, known};
}

double magnitudeAfter(clang::BinaryOperatorKind operation, const Known& left, const Known& right)
{
    // Far below the largest float, so that rounding cannot matter.
    constexpr double largest = 1e30;
    double magnitude = HUGE_VAL;
    if (operation == clang::BO_Add || operation == clang::BO_Sub)
        magnitude = left.magnitude + right.magnitude;
    else if (operation == clang::BO_Mul)
        magnitude = left.magnitude * right.magnitude;
    return magnitude < largest ? magnitude : HUGE_VAL;
}

constexpr Bounds truth{0, 1};

} // namespace

Value Evaluator::operate(clang::BinaryOperatorKind operation, const Value& left, const Value& right,
                         clang::QualType type)
{
    Known known = anyOf(type);
    if (isWhole(type)) {
        known = integers().applied(operation, left.known, right.known, type);
        const bool divides = operation == clang::BO_Div || operation == clang::BO_Rem;
        if (divides && left.known.exact && !left.known.constant() && right.known.constant() > 1) {
            m_findings.sizes |= right.known.arguments;
            if (*left.known.exact == Affine{0, {{0, 1}}})
                m_findings.rowLength = right.known.constant();
        }
    } else if (type->isRealFloatingType() && !type->isHalfType()) {
        known.magnitude = magnitudeAfter(operation, left.known, right.known);
    }
    return settled(joinedBy(operation, left, right, known), type);
}

Value Evaluator::movePointer(const Value& pointer, clang::QualType type, const Value& steps, bool isBack)
{
    const Wide size = sizeOf(type->getPointeeType());
    Known known = Integers::sum(pointer.known, Integers::product(steps.known, Known::of(isBack ? -size : size)));
    known = integers().tightened(known);
    known.memory = pointer.known.memory;
    return joinedBy(isBack ? clang::BO_Sub : clang::BO_Add, pointer, steps, known);
}

Value Evaluator::valueOfBinary(const clang::BinaryOperator& operation)
{
    const clang::BinaryOperatorKind kind = operation.getOpcode();
    const clang::QualType type = operation.getType();
    if (operation.isAssignmentOp())
        return assign(operation, true);
    if (operation.isCommaOp()) {
        discard(operation.getLHS());
        return valueOf(operation.getRHS());
    }
    if ((operation.isComparisonOp() || operation.isLogicalOp()) && isWhole(type))
        return conditionOf(&operation).value;
    const Value left = valueOf(operation.getLHS());
    const Value right = valueOf(operation.getRHS());
    if (type->isPointerType()) {
        const bool isLeft = operation.getLHS()->getType()->isPointerType();
        return movePointer(isLeft ? left : right, type, isLeft ? right : left, kind == clang::BO_Sub);
    }
    if (!operation.getLHS()->getType()->isPointerType())
        return operate(kind, left, right, type);
    if (left.known.memory != right.known.memory || left.known.memory == Known::anyMemory)
        m_subject.refuseAt(operation.getOperatorLoc(), "it subtracts pointers that may belong to different data.");
    return joinedBy(kind, left, right, anyOf(type));
}

Value Evaluator::valueOfUnary(const clang::UnaryOperator& operation)
{
    const clang::QualType type = operation.getType();
    const clang::Expr* operand = operation.getSubExpr();
    if (operation.isIncrementDecrementOp())
        return increment(operation, true);
    switch (operation.getOpcode()) {
    case clang::UO_Plus:
    case clang::UO_Extension: return valueOf(operand);
    case clang::UO_AddrOf: {
        const Location location = locationOf(operand);
        return {"&" + location.whole.as(Rank::Postfix), Rank::Prefix, location.whole.known};
    }
    case clang::UO_LNot:
        if (isWhole(type))
            return conditionOf(&operation).value;
        break;
    case clang::UO_Minus:
    case clang::UO_Not: break;
    default: m_subject.refuseAt(m_location, "the analysis does not know this operator.");
    }
    const Value value = valueOf(operand);
    const bool isMinus = operation.getOpcode() == clang::UO_Minus;
    Known known{.magnitude = value.known.magnitude};
    if (isWhole(type))
        known = integers().applied(clang::BO_Sub, Known::of(isMinus ? 0 : -1), value.known, type);
    return settled({clang::UnaryOperator::getOpcodeStr(operation.getOpcode()).str() + value.as(Rank::Postfix),
                    Rank::Prefix, known},
                   type);
}

Value Evaluator::assign(const clang::BinaryOperator& operation, bool isUsed)
{
    const clang::QualType type = operation.getLHS()->getType();
    Value value = valueOf(operation.getRHS());
    const Location location = locationOf(operation.getLHS());
    const auto* compound = llvm::dyn_cast<clang::CompoundAssignOperator>(&operation);
    if (!compound) {
        value = isUsed ? kept(value, type) : value;
        write(location, value);
        return value;
    }
    const clang::BinaryOperatorKind kind = clang::BinaryOperator::getOpForCompoundAssignment(operation.getOpcode());
    const clang::QualType common = compound->getComputationResultType();
    Value result = opaque("", Rank::Postfix, type);
    if (location.tracked && type->isPointerType())
        result = movePointer(read(location, type), type, value, kind == clang::BO_Sub);
    else if (location.tracked)
        result = convert(
            operate(kind, convert(read(location, type), type, compound->getComputationLHSType()), value, common),
            common, type);
    if (isWhole(type) && result.known.exact) {
        write(location, result);
        return result;
    }
    const std::string text = access(location, true, true);
    say(fmt::format("{} {} {};", text, operation.getOpcodeStr().str(), value.text), location.tracked ? text : "");
    if (location.tracked)
        m_state.variables[location.tracked] = result.known;
    return isUsed ? kept({text, Rank::Prefix, result.known}, type) : Value{};
}

Value Evaluator::increment(const clang::UnaryOperator& operation, bool isUsed)
{
    const clang::QualType type = operation.getSubExpr()->getType();
    const Location location = locationOf(operation.getSubExpr());
    Value before = isUsed && operation.isPostfix() ? kept(read(location, type), type) : Value{};
    const Value one{"1", Rank::Postfix, Known::of(1)};
    Known after = anyOf(type);
    if (location.tracked && type->isPointerType())
        after = movePointer(read(location, type), type, one, operation.isDecrementOp()).known;
    else if (location.tracked && isWhole(type) && !type->isBooleanType())
        after = integers().applied(operation.isIncrementOp() ? clang::BO_Add : clang::BO_Sub,
                                   read(location, type).known, one.known, type);
    const std::string text = access(location, true, true);
    say(fmt::format("{}{};", operation.isIncrementOp() ? "++" : "--", text), location.tracked ? text : "");
    if (location.tracked)
        m_state.variables[location.tracked] = after;
    return isUsed && operation.isPrefix() ? kept(settled({text, Rank::Prefix, after}, type), type) : before;
}

void Evaluator::discard(const clang::Expr* given)
{
    const clang::Expr* expression = given->IgnoreParens();
    const auto* binary = llvm::dyn_cast<clang::BinaryOperator>(expression);
    if (targetOf(expression) && binary) {
        assign(*binary, false);
    } else if (targetOf(expression)) {
        increment(*llvm::cast<clang::UnaryOperator>(expression), false);
    } else if (binary && binary->isCommaOp()) {
        discard(binary->getLHS());
        discard(binary->getRHS());
    } else if (expression->isLValue()) {
        locationOf(expression);
    } else {
        valueOf(expression);
    }
}

Evaluator::Condition Evaluator::decided(bool isTrue)
{
    return {{isTrue ? "1" : "0", Rank::Postfix, Known::of(isTrue ? 1 : 0)},
            isTrue ? m_state : State{false},
            isTrue ? State{false} : m_state};
}

Evaluator::Condition Evaluator::conditionOf(const clang::Expr* given)
{
    const clang::Expr* expression = given->IgnoreParens();
    const auto* binary = llvm::dyn_cast<clang::BinaryOperator>(expression);
    if (binary && binary->isLogicalOp())
        return conditionOfLogic(*binary);
    if (binary && binary->isComparisonOp())
        return conditionOfComparison(*binary);
    const auto* unary = llvm::dyn_cast<clang::UnaryOperator>(expression);
    if (unary && unary->getOpcode() == clang::UO_LNot) {
        Condition inner = conditionOf(unary->getSubExpr());
        if (const std::optional<Wide> known = inner.value.known.constant())
            return decided(*known == 0);
        return {{"!" + inner.value.as(Rank::Prefix), Rank::Prefix, {.bounds = truth}},
                std::move(inner.ifFalse),
                std::move(inner.ifTrue)};
    }
    Value value = valueOf(expression);
    if (const std::optional<Wide> known = isWhole(expression->getType()) ? value.known.constant() : std::nullopt) {
        m_findings.sizes |= value.known.arguments;
        return decided(*known != 0);
    }
    return {{value.text, value.rank}, m_state, m_state};
}

Evaluator::Condition Evaluator::conditionOfLogic(const clang::BinaryOperator& operation)
{
    constexpr int longest = 200;
    if (++m_nesting > longest)
        m_subject.refuseAt(m_location, "this expression is nested too deeply.");
    const bool isAnd = operation.getOpcode() == clang::BO_LAnd;
    Condition left = conditionOf(operation.getLHS());
    --m_nesting;
    const auto truthOf = [](const Value& value) {
        return value.known.bounds.within(truth) ? value
                                                : Value{"!!" + value.as(Rank::Prefix), Rank::Prefix, {.bounds = truth}};
    };
    if (const std::optional<Wide> known = left.value.known.constant()) {
        Condition right = (*known != 0) == isAnd ? conditionOf(operation.getRHS()) : std::move(left);
        right.value = truthOf(right.value);
        return right;
    }
    Condition right;
    m_state = isAnd ? left.ifTrue : left.ifFalse;
    Listing lines = block([&] { right = conditionOf(operation.getRHS()); });
    Condition both{joinedBy(operation.getOpcode(), left.value, right.value, {.bounds = truth}),
                   isAnd ? right.ifTrue : either(left.ifTrue, right.ifTrue, m_unknowns),
                   isAnd ? either(left.ifFalse, right.ifFalse, m_unknowns) : right.ifFalse};
    m_state = either(both.ifTrue, both.ifFalse, m_unknowns);
    if (!lines.empty()) {
        both.value = kept(truthOf(left.value), m_subject.context.IntTy, "holds");
        lines.push_back({fmt::format("{} = {};", both.value.text, truthOf(right.value).text), 0, both.value.text});
        sayBlock(fmt::format("if ({}{})", isAnd ? "" : "!", both.value.text), std::move(lines));
    }
    return both.ifTrue.isReachable && both.ifFalse.isReachable ? both : decided(both.ifTrue.isReachable);
}

Evaluator::Condition Evaluator::conditionOfComparison(const clang::BinaryOperator& operation)
{
    const clang::BinaryOperatorKind kind = operation.getOpcode();
    const Value left = valueOf(operation.getLHS());
    const Value right = valueOf(operation.getRHS());
    const clang::QualType type = operation.getLHS()->getType();
    if (type->isPointerType() && left.known.memory != Known::ownMemory && right.known.memory != Known::ownMemory &&
        (left.known.memory != right.known.memory || left.known.memory == Known::anyMemory))
        m_subject.refuseAt(operation.getOperatorLoc(), "it compares pointers that may belong to different data.");
    Condition condition{joinedBy(kind, left, right, {.bounds = truth}), m_state, m_state};
    if (!isWhole(type))
        return condition;
    if (left.known.exact && right.known.exact)
        m_findings.sizes |= left.known.arguments | right.known.arguments;
    if (const std::optional<bool> known = integers().compared(kind, left.known, right.known))
        return decided(*known);

    const auto assume = [&](State& state, bool isLeftGreater, Wide more) {
        if (isLeftGreater)
            assumeAtLeast(state, operation.getLHS(), left.known, operation.getRHS(), right.known, more);
        else
            assumeAtLeast(state, operation.getRHS(), right.known, operation.getLHS(), left.known, more);
    };
    if (operation.isEqualityOp()) {
        assume(kind == clang::BO_EQ ? condition.ifTrue : condition.ifFalse, true, 0);
        assume(kind == clang::BO_EQ ? condition.ifTrue : condition.ifFalse, false, 0);
        return condition;
    }
    const bool isGreater = kind == clang::BO_GT || kind == clang::BO_GE;
    const Wide more = kind == clang::BO_GT || kind == clang::BO_LT ? 1 : 0;
    assume(condition.ifTrue, isGreater, more);
    assume(condition.ifFalse, !isGreater, 1 - more);
    return condition;
}

void Evaluator::assumeAtLeast(State& state, const clang::Expr* left, const Known& greater, const clang::Expr* right,
                              const Known& less, Wide more)
{
    if (greater.exact && less.exact)
        m_unknowns.assumeNonNegative(*greater.exact - *less.exact - Affine{more}, state.box);
    const auto narrow = [&](const clang::Expr* operand, Bounds bounds, uint64_t arguments) {
        const auto variable = state.variables.find(llvm::dyn_cast_or_null<clang::VarDecl>(namedBy(operand)));
        // The comparison must have seen the variable's own value.
        if (variable == state.variables.end() || !isWhole(variable->first->getType()) ||
            !variable->second.bounds.within(boundsOfType(operand->getType(), m_subject.context)))
            return;
        variable->second.bounds = bounds.meet(variable->second.bounds);
        variable->second.arguments |= arguments;
    };
    narrow(left, {less.bounds.low + more, Known().bounds.high}, less.arguments);
    narrow(right, {Known().bounds.low, greater.bounds.high - more}, greater.arguments);
}

} // namespace kernlathe::optimise
