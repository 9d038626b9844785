#include "core/model/Tiling.h"

#include "core/base/Units.h"

#include <algorithm>

namespace kernlathe {
namespace {

/// The groups of tiles lie in bands across the last axis.
struct Bands {
    explicit Bands(const Tiling& tiling)
        : last(tiling.dimensions - 1), origin(tiling.isStrided(last) ? tiling.box.at(last).begin : 0),
          height(tiling.recipe.group.at(last) * tiling.recipe.tile.at(last) * (last == 0 ? tiling.recipe.run : 1)),
          unit(tiling.isFolded ? tiling.extent[0] : 1)
    {
    }

    size_t last;
    uint64_t origin;
    uint64_t height;
    uint64_t unit; ///< The original ids in a step along that axis.
};

} // namespace

bool Tiling::fit(const std::array<Interval, 3>& interior)
{
    for (size_t axis = 0; axis < box.size(); ++axis) {
        const Interval room = interior.at(axis);
        const uint64_t step = recipe.tile.at(axis) * (isStrided(axis) ? recipe.group.at(axis) : 1);
        const uint64_t begin = isStrided(axis) ? room.begin : roundUp(room.begin, step);
        if (begin + step > room.end)
            return false;
        box.at(axis) = {begin, begin + (room.end - begin) / step * step};
    }
    return true;
}

Interval Tiling::tilesOf(size_t axis) const
{
    const uint64_t first = isStrided(axis) ? 0 : box.at(axis).begin / recipe.tile.at(axis);
    return {first, first + box.at(axis).size() / recipe.tile.at(axis)};
}

uint64_t Tiling::groupsOf(size_t axis) const
{
    const uint64_t each = recipe.group.at(axis) * (axis == 0 ? recipe.run : 1);
    return roundUp(tilesOf(axis).end, each) / each;
}

uint64_t Tiling::firstTiled() const
{
    return roundUp(rest(), groupSize());
}

uint64_t Tiling::size() const
{
    return firstTiled() + groupsOf(0) * groupsOf(1) * groupsOf(2) * groupSize();
}

uint64_t Tiling::cutNear(uint64_t position) const
{
    const Bands bands(*this);
    const uint64_t row = position / bands.unit;
    const uint64_t band = (std::max(row, bands.origin) - bands.origin) / bands.height;
    return band == 0 ? 0 : (bands.origin + band * bands.height) * bands.unit;
}

std::vector<Interval> Tiling::partsFor(Interval original) const
{
    const Bands bands(*this);
    const Interval tiled = box.at(bands.last);
    const uint64_t tiledInRow = (items - rest()) / tiled.size();
    const uint64_t itemsInRow = extent[0] * extent[1] * extent[2] / extent.at(bands.last);
    const uint64_t inBand = (size() - firstTiled()) / groupsOf(bands.last);
    const auto before = [&](uint64_t position) -> std::pair<uint64_t, uint64_t> {
        const uint64_t row = position / bands.unit;
        if (position * (isFolded ? 1 : itemsInRow) >= items)
            return {rest(), size()};
        const uint64_t band = (std::max(row, bands.origin) - bands.origin) / bands.height;
        return {row * itemsInRow - (std::clamp(row, tiled.begin, tiled.end) - tiled.begin) * tiledInRow,
                std::min(firstTiled() + band * inBand, size())};
    };
    const auto [firstRest, firstTile] = before(original.begin);
    const auto [endRest, endTile] = before(original.end);
    std::vector<Interval> parts{{firstRest, endRest}, {firstTile, endTile}};
    std::erase_if(parts, [](const Interval& part) { return part.size() == 0; });
    return parts;
}

} // namespace kernlathe
