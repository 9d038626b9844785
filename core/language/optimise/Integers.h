#pragma once

#include "core/language/optimise/Value.h"

namespace kernlathe::optimise {

/// C's arithmetic on what is known of integers, at one point of a kernel. A result is exact only if it is proven to
/// equal C's, with its wrapping and rounding.
class Integers {
public:
    Integers(Unknowns& unknowns, const Box& box, const clang::ASTContext& context)
        : m_unknowns(unknowns), m_box(box), m_context(context)
    {
    }

    Known any(clang::QualType type) const { return {.bounds = boundsOfType(type, m_context)}; }
    /// With the bounds that its exact value has here.
    Known tightened(Known known) const;

    Known converted(const Known& known, clang::QualType type);
    /// For an operator that gives that type, and is no comparison.
    Known applied(clang::BinaryOperatorKind operation, const Known& left, const Known& right, clang::QualType type);
    /// Unset unless it is the same for all work-items.
    std::optional<bool> compared(clang::BinaryOperatorKind comparison, const Known& left, const Known& right);

    /// These two have no type to overflow. They are for addresses.
    static Known sum(const Known& left, const Known& right);
    static Known product(const Known& left, const Known& right);

private:
    std::optional<bool> isAtLeast(const Known& left, const Known& right, Wide more);
    /// The quotient, rounded down, and the remainder. The divisor is above 0.
    std::pair<Known, Known> divided(const Known& dividend, Wide divisor);
    Known ofBits(clang::BinaryOperatorKind operation, const Known& left, const Known& right);
    Known ofDivision(bool isRemainder, const Known& left, const Known& right);

    Unknowns& m_unknowns;
    const Box& m_box;
    const clang::ASTContext& m_context;
};

} // namespace kernlathe::optimise
