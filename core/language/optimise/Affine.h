#pragma once

#include "core/language/parse/Syntax.h"

#include <map>

namespace kernlathe::optimise {

using Wide = __int128;

/// Rounds towards minus infinity. The divisor is above 0.
Wide floorDivide(Wide dividend, Wide divisor);

constexpr Wide magnitudeOf(Wide value)
{
    return value < 0 ? -value : value;
}

/// A constant and a sum of multiples of unknowns, in whole numbers that never wrap.
struct Affine {
    Wide constant = 0;
    std::map<size_t, Wide> terms; ///< The factor of each unknown, by its index. None is 0.

    bool isConstant() const { return terms.empty(); }
    bool operator==(const Affine&) const = default;
    bool operator<(const Affine& other) const
    {
        return std::tie(terms, constant) < std::tie(other.terms, other.constant);
    }
};

Affine operator+(Affine left, const Affine& right);
Affine operator*(Affine sum, Wide factor);
Affine operator-(const Affine& left, const Affine& right);

/// A variable of the new code that never changes, such as an id or the round of a loop.
struct Unknown {
    std::string name;
    Bounds bounds;

    /// It is declared as an int if that holds it, and otherwise as a long.
    std::string_view type() const;
};

/// The bounds of the unknowns on one path through a kernel, where they are tighter than their own.
using Box = std::map<size_t, Bounds>;

/// The unknowns of a kernel. The first three are its ids.
class Unknowns {
public:
    static constexpr size_t ids = 3;

    size_t add(Unknown unknown);
    const Unknown& operator[](size_t index) const { return m_all.at(index); }

    Bounds boundsOf(size_t unknown, const Box& box) const;
    Bounds boundsOf(const Affine& sum, const Box& box) const;

    /// Whether the sum is 0 or more, if that is the same throughout the box.
    std::optional<bool> isNonNegative(const Affine& sum, const Box& box);
    /// Narrows the box to where a sum of one unknown is 0 or more. It stays as it is for any other sum.
    void assumeNonNegative(const Affine& sum, Box& box) const;

    /// From now on, isNonNegative() narrows the ids themselves if that decides a question. Each keeps at least half of
    /// its values. What is left of them is the interior.
    void seekInterior();

    /// An expression that cannot overflow, and whether it is a long rather than an int. Unset if a long is too small.
    std::optional<std::pair<std::string, bool>> textOf(const Affine& sum) const;

private:
    bool narrowFor(const Affine& sum, const Box& box);

    std::vector<Unknown> m_all;
    std::vector<Wide> m_wholeSides; ///< Of the ids, while the interior is sought.
};

} // namespace kernlathe::optimise
