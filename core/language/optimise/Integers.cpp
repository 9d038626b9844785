#include "core/language/optimise/Integers.h"

#include <algorithm>
#include <bit>

namespace kernlathe::optimise {
namespace {

/// Products of such numbers, and sums of those, fit a Wide.
bool isModest(const Known& known)
{
    constexpr Wide limit = Wide{1} << 62;
    const auto isSmall = [](const auto& term) { return magnitudeOf(term.second) <= limit; };
    return known.bounds.within({-limit, limit}) && (!known.exact || (magnitudeOf(known.exact->constant) <= limit &&
                                                                     std::ranges::all_of(known.exact->terms, isSmall)));
}

} // namespace

Known Integers::tightened(Known known) const
{
    if (known.exact && !m_unknowns.textOf(*known.exact) && !known.exact->isConstant())
        known.exact.reset();
    if (known.exact)
        known.bounds = known.bounds.meet(m_unknowns.boundsOf(*known.exact, m_box));
    else if (known.bounds.low == known.bounds.high)
        known.exact = Affine{known.bounds.low};
    return known;
}

Known Integers::sum(const Known& left, const Known& right)
{
    const Bounds bounds{left.bounds.low + right.bounds.low, left.bounds.high + right.bounds.high};
    if (!bounds.within(Known().bounds))
        return {};
    return {left.exact && right.exact ? std::optional(*left.exact + *right.exact) : std::nullopt, bounds,
            left.arguments | right.arguments};
}

Known Integers::product(const Known& left, const Known& right)
{
    const Bounds a = left.bounds;
    const Bounds b = right.bounds;
    const bool isNegation = right.constant() == -1;
    if (!isNegation && (!isModest(left) || !isModest(right)))
        return {};
    const auto [low, high] = std::minmax({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high});
    Known result{.bounds = {low, high}, .arguments = left.arguments | right.arguments};
    if (left.exact && right.exact && (left.constant() || right.constant()))
        result.exact = right.constant() ? *left.exact * *right.constant() : *right.exact * *left.constant();
    return result;
}

Known Integers::converted(const Known& known, clang::QualType type)
{
    const Known given = tightened(known);
    const Bounds all = boundsOfType(type, m_context);
    // If all values wrap equally often, the result differs from them by a constant.
    const Wide wraps = floorDivide(given.bounds.low + given.bounds.count() / 2 - all.low, all.count());
    const Known shifted = sum(given, Known::of(-wraps * all.count()));
    if (isAtLeast(shifted, Known::of(all.low), 0) != true || isAtLeast(Known::of(all.high), shifted, 0) != true)
        return any(type);
    return tightened(shifted);
}

std::optional<bool> Integers::isAtLeast(const Known& left, const Known& right, Wide more)
{
    if (left.bounds.low >= right.bounds.high + more || left.bounds.high < right.bounds.low + more)
        return left.bounds.low >= right.bounds.high + more;
    if (!left.exact || !right.exact)
        return std::nullopt;
    return m_unknowns.isNonNegative(*left.exact - *right.exact - Affine{more}, m_box);
}

std::optional<bool> Integers::compared(clang::BinaryOperatorKind comparison, const Known& left, const Known& right)
{
    switch (comparison) {
    case clang::BO_GE: return isAtLeast(left, right, 0);
    case clang::BO_GT: return isAtLeast(left, right, 1);
    case clang::BO_LE: return isAtLeast(right, left, 0);
    case clang::BO_LT: return isAtLeast(right, left, 1);
    default: break;
    }
    if (left.exact && left.exact == right.exact)
        return comparison == clang::BO_EQ;
    if (isAtLeast(left, right, 1) == true || isAtLeast(right, left, 1) == true)
        return comparison == clang::BO_NE;
    return std::nullopt;
}

std::pair<Known, Known> Integers::divided(const Known& dividend, Wide divisor)
{
    Known quotient{.bounds = {floorDivide(dividend.bounds.low, divisor), floorDivide(dividend.bounds.high, divisor)},
                   .arguments = dividend.arguments};
    Known remainder{.bounds = {0, divisor - 1}, .arguments = dividend.arguments};
    if (quotient.bounds.low == quotient.bounds.high)
        return {quotient, sum(dividend, Known::of(-divisor * quotient.bounds.low))};
    if (!dividend.exact)
        return {quotient, remainder};
    // The terms that the divisor divides go into the quotient. What is left must stay between two of its multiples.
    Affine whole;
    for (const auto& [unknown, factor] : dividend.exact->terms) {
        if (factor % divisor == 0)
            whole.terms[unknown] = factor / divisor;
    }
    const Bounds left = m_unknowns.boundsOf(*dividend.exact - whole * divisor, m_box);
    whole.constant = floorDivide(floorDivide(left.low + left.high, 2), divisor);
    const Affine rest = *dividend.exact - whole * divisor;
    if (left.count() <= 2 * divisor && m_unknowns.isNonNegative(rest, m_box) == true &&
        m_unknowns.isNonNegative(Affine{divisor - 1} - rest, m_box) == true) {
        quotient.exact = whole;
        remainder.exact = rest;
    }
    return {quotient, remainder};
}

Known Integers::ofDivision(bool isRemainder, const Known& left, const Known& right)
{
    if (left.constant() && right.constant().value_or(0) != 0)
        return Known::of(isRemainder ? *left.constant() % *right.constant() : *left.constant() / *right.constant());
    if (right.bounds.low <= 0)
        return {};
    if (right.constant() && isAtLeast(left, Known::of(0), 0) == true) {
        const auto [quotient, remainder] = divided(tightened(left), *right.constant());
        return isRemainder ? remainder : quotient;
    }
    const Bounds a = left.bounds;
    const Wide most = right.bounds.high - 1;
    if (isRemainder)
        return {.bounds = {a.low < 0 ? -most : 0, most}};
    return {.bounds = {std::min(a.low / right.bounds.low, a.low / right.bounds.high),
                       std::max(a.high / right.bounds.low, a.high / right.bounds.high)}};
}

Known Integers::ofBits(clang::BinaryOperatorKind operation, const Known& left, const Known& right)
{
    if (left.constant() && right.constant()) {
        const Wide a = *left.constant();
        const Wide b = *right.constant();
        return Known::of(operation == clang::BO_And ? a & b : operation == clang::BO_Or ? a | b : a ^ b);
    }
    if (operation != clang::BO_And) {
        if (left.bounds.low < 0 || right.bounds.low < 0)
            return {};
        const auto highest = static_cast<uint64_t>(std::max(left.bounds.high, right.bounds.high));
        return {.bounds = {0, (Wide{1} << std::bit_width(highest)) - 1}};
    }
    if (const Wide mask = right.constant().value_or(0); mask > 0 && (mask & (mask + 1)) == 0)
        return divided(left, mask + 1).second;
    if (left.bounds.low < 0 && right.bounds.low < 0)
        return {};
    return {.bounds = {0, std::min(left.bounds.low < 0 ? right.bounds.high : left.bounds.high,
                                   right.bounds.low < 0 ? left.bounds.high : right.bounds.high)}};
}

Known Integers::applied(clang::BinaryOperatorKind operation, const Known& left, const Known& right,
                        clang::QualType type)
{
    const Wide count = right.constant().value_or(-1);
    const bool shifts = count >= 0 && count < m_context.getIntWidth(type);
    Known result;
    switch (operation) {
    case clang::BO_Add: result = sum(left, right); break;
    case clang::BO_Sub: result = sum(left, product(right, Known::of(-1))); break;
    case clang::BO_Mul: result = product(left, right); break;
    case clang::BO_Div:
    case clang::BO_Rem: result = ofDivision(operation == clang::BO_Rem, left, right); break;
    case clang::BO_Shl: result = shifts ? product(left, Known::of(Wide{1} << count)) : result; break;
    case clang::BO_Shr: result = shifts ? divided(left, Wide{1} << count).first : result; break;
    default: result = ofBits(operation, left, right);
    }
    result.arguments = left.arguments | right.arguments;
    if (type->isUnsignedIntegerType())
        return converted(result, type);
    // Signed overflow is left to the driver, as it was.
    result = tightened(result);
    return result.bounds.within(boundsOfType(type, m_context)) ? result : any(type);
}

} // namespace kernlathe::optimise
