#pragma once

#include "core/model/Recipe.h"
#include "core/model/Shape.h"

namespace kernlathe {

/// How the work-items of a rewritten kernel share those of the original range. A box of that range is done in tiles.
/// The others are the *rest*, and get a work-item each.
///
/// The new range has one dimension: first the rest, and then the groups of tiles, both in the order of the original
/// ids.
struct Tiling {
    Recipe recipe;
    size_t dimensions = 1;
    /// Of the original range. One of one dimension may be *folded* into rows, of which the last can be short.
    Recipe::Sides extent{1, 1, 1};
    uint64_t items = 0;
    bool isFolded = false;
    std::array<Interval, 3> box{};

    /// The box becomes the largest one of whole tiles within `interior`. Returns false if no tile fits.
    bool fit(const std::array<Interval, 3>& interior);

    bool isStrided(size_t axis) const { return axis < 2 && recipe.isStrided.at(axis); }
    /// The numbers of the box's tiles. Adjacent tiles count from id 0, which keeps their memory aligned.
    Interval tilesOf(size_t axis) const;
    uint64_t groupsOf(size_t axis) const;
    uint64_t groupSize() const { return recipe.group[0] * recipe.group[1] * recipe.group[2]; }
    uint64_t rest() const { return items - box[0].size() * box[1].size() * box[2].size(); }
    /// The id of the first work-item that does tiles.
    uint64_t firstTiled() const;
    uint64_t size() const;

    /// The greatest place at or below `position`, in the original's last dimension, that no group of tiles straddles.
    uint64_t cutNear(uint64_t position) const;
    /// The parts of the new range that do that part of the original's last dimension. Its ends are cuts.
    std::vector<Interval> partsFor(Interval original) const;
};

} // namespace kernlathe
