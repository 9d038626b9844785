#include "core/model/Formula.h"

#include "core/base/Limits.h"
#include "core/base/Refuse.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <type_traits>

namespace kernlathe {
namespace {

using Op = Formula::Op;
using Kind = Number::Kind;

[[noreturn]] void overflow()
{
    refuse({}, "the result does not fit a signed 64-bit integer. Give a number the suffix u to wrap around.");
}

Number truth(bool value)
{
    return Number::ofSigned(value ? 1 : 0);
}

Number numberOf(int64_t value)
{
    return Number::ofSigned(value);
}

Number numberOf(uint64_t value)
{
    return Number::ofUnsigned(value);
}

Number numberOf(double value)
{
    return Number::ofReal(value);
}

Number converted(Number number, Kind kind)
{
    return kind == Kind::Real ? Number::ofReal(number.asReal()) : Number{kind, number.bits};
}

template <typename T>
T integerArithmetic(Op op, T left, T right)
{
    T result = 0;
    bool wrapped = false;
    switch (op) {
    case Op::Add: wrapped = __builtin_add_overflow(left, right, &result); break;
    case Op::Subtract: wrapped = __builtin_sub_overflow(left, right, &result); break;
    case Op::Multiply: wrapped = __builtin_mul_overflow(left, right, &result); break;
    case Op::BitAnd: return left & right;
    case Op::BitOr: return left | right;
    case Op::BitXor: return left ^ right;
    case Op::RoundUp: return integerArithmetic(Op::Multiply, integerArithmetic(Op::CeilDiv, left, right), right);
    default:
        if (right == 0)
            refuse({}, "division by zero.");
        if (std::is_signed_v<T> && right == static_cast<T>(-1))
            return op == Op::Remainder ? 0 : integerArithmetic(Op::Subtract, T{0}, left);
        if (op == Op::CeilDiv)
            return left / right + (left % right != 0 && (left > 0) == (right > 0) ? 1 : 0);
        return op == Op::Divide ? left / right : left % right;
    }
    if (wrapped && std::is_signed_v<T>)
        overflow();
    return result;
}

double realArithmetic(Op op, double left, double right)
{
    switch (op) {
    case Op::Add: return left + right;
    case Op::Subtract: return left - right;
    case Op::Multiply: return left * right;
    case Op::Divide: return left / right;
    case Op::CeilDiv: return std::ceil(left / right);
    case Op::RoundUp: return std::ceil(left / right) * right;
    default: return std::pow(left, right);
    }
}

template <typename T>
Number binary(Op op, T left, T right)
{
    switch (op) {
    case Op::Less: return truth(left < right);
    case Op::LessEqual: return truth(left <= right);
    case Op::Greater: return truth(left > right);
    case Op::GreaterEqual: return truth(left >= right);
    case Op::Equal: return truth(left == right);
    case Op::NotEqual: return truth(left != right);
    case Op::Min: return numberOf(std::min(left, right));
    case Op::Max: return numberOf(std::max(left, right));
    default:
        if constexpr (std::is_floating_point_v<T>)
            return numberOf(realArithmetic(op, left, right));
        else
            return numberOf(integerArithmetic(op, left, right));
    }
}

Number shifted(Op op, Number value, Number by)
{
    if (by.bits > 63)
        refuse({}, "a shift by {} is outside 0 to 63.", toString(by));
    if (value.kind == Kind::Unsigned)
        return Number::ofUnsigned(op == Op::ShiftLeft ? value.bits << by.bits : value.bits >> by.bits);
    if (op == Op::ShiftRight)
        return Number::ofSigned(value.asSigned() >> by.bits);
    const auto result = static_cast<int64_t>(value.bits << by.bits);
    if (result >> by.bits != value.asSigned())
        overflow();
    return Number::ofSigned(result);
}

Number negated(Number value)
{
    if (value.kind == Kind::Signed)
        return numberOf(integerArithmetic(Op::Subtract, int64_t{0}, value.asSigned()));
    return value.kind == Kind::Real ? numberOf(-value.asReal()) : numberOf(0 - value.bits);
}

Number unary(Op op, Number value)
{
    const bool real = value.kind == Kind::Real;
    switch (op) {
    case Op::Negate: return negated(value);
    case Op::Not: return truth(!value.isTrue());
    case Op::Complement: return {value.kind, ~value.bits};
    case Op::Abs: return std::signbit(value.asReal()) ? negated(value) : value;
    case Op::Floor: return real ? numberOf(std::floor(value.asReal())) : value;
    case Op::Ceil: return real ? numberOf(std::ceil(value.asReal())) : value;
    case Op::Sqrt: return numberOf(std::sqrt(value.asReal()));
    case Op::Exp: return numberOf(std::exp(value.asReal()));
    case Op::Log: return numberOf(std::log(value.asReal()));
    case Op::Sin: return numberOf(std::sin(value.asReal()));
    default: return numberOf(std::cos(value.asReal()));
    }
}

Kind resultKind(Op op, const std::vector<Formula>& operands)
{
    const Kind first = operands.front().payload().kind;
    const Kind last = operands.back().payload().kind;
    const bool needsIntegers = op == Op::Complement || (op >= Op::Remainder && op <= Op::BitXor);
    if (needsIntegers && std::max(first, last) == Kind::Real)
        refuse({}, "%, ~, &, |, ^ and shifts take integers, but here one side is a floating-point number.");
    if (op == Op::Not || (op >= Op::Less && op <= Op::Or))
        return Kind::Signed;
    if (op == Op::Pow || (op >= Op::Sqrt && op <= Op::Cos))
        return Kind::Real;
    if (op == Op::ShiftLeft || op == Op::ShiftRight)
        return first;
    return std::max(op == Op::Select ? operands[1].payload().kind : first, last);
}

} // namespace

Formula Formula::constant(Number value)
{
    Formula formula;
    formula.m_payload = value;
    return formula;
}

Formula Formula::ofVariable(size_t place, Number::Kind kind)
{
    Formula formula;
    formula.m_op = Op::Variable;
    formula.m_payload = {kind, place};
    return formula;
}

size_t Formula::arityOf(Op op)
{
    if (op <= Op::Variable)
        return 0;
    if (op <= Op::Cos)
        return 1;
    return op < Op::Select ? 2 : 3;
}

Formula Formula::apply(Op op, std::vector<Formula> operands)
{
    if (op > Op::Select || operands.empty() || operands.size() != arityOf(op))
        refuse({}, "an operation has the wrong number of operands.");
    Formula formula;
    formula.m_op = op;
    formula.m_terms = 0;
    formula.m_payload.kind = resultKind(op, operands);
    for (const Formula& each : operands) {
        formula.m_depth = std::max(formula.m_depth, each.m_depth + 1);
        formula.m_terms += each.m_terms;
    }
    if (formula.m_depth > limits::expressionDepth || formula.m_terms > limits::expressionTerms)
        refuse({}, "the expression is too large; the limits are {} levels and {} terms.", limits::expressionDepth,
               limits::expressionTerms);
    formula.m_operands = std::move(operands);
    if (formula.usesVariables())
        return formula;
    try {
        return constant(formula.evaluate());
    } catch (const Error&) {
        return formula; // It may sit in a branch that is never taken, as in `n > 0 ? 10 / n : 0`.
    }
}

inline Number Formula::operand(size_t which, std::span<const Number> variables) const
{
    const Formula& each = m_operands[which];
    return each.m_op == Op::Constant ? each.m_payload : each.evaluate(variables);
}

Number Formula::evaluate(std::span<const Number> variables) const
{
    switch (m_op) {
    case Op::Constant: return m_payload;
    case Op::Variable:
        if (m_payload.bits >= variables.size())
            refuse({}, "the expression uses a value that is not known at this point.");
        return variables[m_payload.bits];
    case Op::And: return truth(operand(0, variables).isTrue() && operand(1, variables).isTrue());
    case Op::Or: return truth(operand(0, variables).isTrue() || operand(1, variables).isTrue());
    case Op::Select: return converted(operand(operand(0, variables).isTrue() ? 1 : 2, variables), m_payload.kind);
    default: break;
    }
    const Number left = operand(0, variables);
    if (m_op <= Op::Cos)
        return unary(m_op, left);
    const Number right = operand(1, variables);
    if (m_op == Op::ShiftLeft || m_op == Op::ShiftRight)
        return shifted(m_op, left, right);
    switch (m_op == Op::Pow ? Kind::Real : std::max(left.kind, right.kind)) {
    case Kind::Signed: return binary(m_op, left.asSigned(), right.asSigned());
    case Kind::Unsigned: return binary(m_op, left.bits, right.bits);
    default: return binary(m_op, left.asReal(), right.asReal());
    }
}

bool Formula::uses(size_t place) const
{
    if (m_op == Op::Variable)
        return m_payload.bits == place;
    return std::ranges::any_of(m_operands, [&](const Formula& each) { return each.uses(place); });
}

bool Formula::usesVariables() const
{
    return m_op == Op::Variable || std::ranges::any_of(m_operands, &Formula::usesVariables);
}

uint64_t evaluateCount(const Formula& formula, std::span<const Number> variables, std::string_view what, uint64_t least)
{
    const Number value = withErrorPlace({}, what, [&] { return formula.evaluate(variables); });
    const std::optional<uint64_t> count = value.asCount();
    if (!count || *count < least)
        refuse({}, "{} is {}; it must be a whole number of at least {}.", what, toString(value), least);
    return *count;
}

void Patch::applyTo(std::byte* bytes, std::span<const Number> variables) const
{
    try {
        const Number number = value.evaluate(variables);
        if (!store(number, scalar, bytes + offset))
            refuse({}, "{}.", doesNotFit(number, scalar));
    } catch (const Error& error) {
        refuse({}, "{}: {}", name, error.what());
    }
}

void Packed::writeTo(std::byte* to, std::span<const Number> variables) const
{
    std::ranges::copy(bytes, to);
    for (const Patch& patch : patches)
        patch.applyTo(to, variables);
}

} // namespace kernlathe
