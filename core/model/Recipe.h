#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace kernlathe {

/// The rewrites that the tuner has chosen for one kernel. None changes what the kernel computes.
struct Recipe {
    using Sides = std::array<uint64_t, 3>;

    /// The kernel gets a range of its own. The members down to `isWide` need that.
    bool isTiled = false;
    Sides tile{1, 1, 1};             ///< How many of the original work-items each new one does.
    std::array<bool, 2> isStrided{}; ///< They are a group's side apart, and not neighbours.
    uint64_t run = 1;                ///< Each new work-item loops over so many tiles along dimension 0.
    Sides group{1, 1, 1};            ///< The new work-items of a group.
    bool hasInterior = false;        ///< Tiles lie only where clamps and tests of the ids are decided.
    bool isWide = false;             ///< Neighbouring elements are loaded and stored together.

    uint64_t unroll = 0;    ///< Loops of at most so many rounds are written out.
    bool restricts = false; ///< Pointers get `restrict`.
    bool selects = false;   ///< Built-ins such as min become ?:.
    bool fixesAll = false;  ///< All integer arguments become constants, and not only the sizes.

    /// The arguments that were constants when it was measured. It is not used if one has another value. A value has the
    /// bits of its argument, with the sign extended. Unset for a recipe that is still to be measured.
    std::optional<std::map<std::string, int64_t>> constants;

    /// Of the original work-items, in each new one.
    uint64_t items() const { return tile[0] * tile[1] * tile[2] * run; }
    bool operator==(const Recipe&) const = default;
};

/// A phrase for each rewrite, such as "coarsen 4x2" and "interior". It says nothing of the constants.
std::vector<std::string> phrasesOf(const Recipe& recipe);

/// For caches. It leaves out the constants.
std::vector<uint64_t> numbersOf(const Recipe& recipe);
/// Throws an Error unless numbersOf() could have given them.
Recipe recipeFrom(const std::vector<uint64_t>& numbers);

} // namespace kernlathe
