#include "core/tasks/tune/RecipeSpace.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace kernlathe {
namespace {

constexpr uint64_t longestUnrolled = 32;
constexpr uint64_t longestRun = 4096;

/// The sides that the range does not have are moved to its last one.
Recipe::Sides within(Recipe::Sides sides, size_t dimensions)
{
    for (size_t axis = sides.size() - 1; axis >= dimensions; --axis)
        sides.at(axis - 1) *= std::exchange(sides.at(axis), 1);
    return sides;
}

} // namespace

RecipeSpace::RecipeSpace(OptimisedKernel kernel, const Device& device)
    : m_kernel(std::move(kernel)), m_isCpu(device.type == DeviceType::Cpu),
      m_largestGroup(std::min({device.groupSize, device.groupSides.at(0), uint64_t{512}}))
{
    std::erase_if(m_kernel.rounds, [](uint64_t rounds) { return rounds < 2 || rounds > longestUnrolled; });
}

Recipe RecipeSpace::untiled() const
{
    return {.unroll = m_kernel.rounds.empty() ? 0 : m_kernel.rounds.back(), .restricts = true, .selects = m_isCpu};
}

std::vector<Recipe> RecipeSpace::starts() const
{
    Recipe base = untiled();
    std::vector<Recipe> recipes;
    if (!m_kernel.obstacle) {
        base.isTiled = base.hasInterior = true;
        recipes = m_isCpu ? startsForCpu(base) : startsForGpu(base);
    }
    recipes.push_back(untiled());
    return fitted(std::move(recipes));
}

/// A compiler for a CPU makes vectors of a loop over neighbours, or of neighbours that are written out.
std::vector<Recipe> RecipeSpace::startsForCpu(const Recipe& base) const
{
    std::vector<Recipe> recipes;
    for (const auto& [tile, run] : std::initializer_list<std::pair<Recipe::Sides, uint64_t>>{
             {{1, 1, 1}, longestRun}, {{1, 4, 1}, longestRun}, {{16, 1, 1}, longestRun}, {{4, 16, 1}, 16}}) {
        Recipe& recipe = recipes.emplace_back(base);
        recipe.tile = tile;
        recipe.run = run;
        recipe.isWide = tile[0] > 1;
    }
    // Some drivers make vectors only of the work-items of a group.
    recipes.emplace_back(base).group = {256, 1, 1};
    return recipes;
}

/// A GPU's work-item should move 4 to 16 bytes at a time, and have several loads under way.
std::vector<Recipe> RecipeSpace::startsForGpu(const Recipe& base) const
{
    const uint64_t wide = std::max<uint64_t>(16 / std::bit_ceil(std::max<uint64_t>(m_kernel.narrowestAccess, 1)), 1);
    std::vector<Recipe> recipes;
    for (const uint64_t down : {2, 1, 4}) {
        for (const uint64_t across : {wide / 2, wide, wide / 4}) {
            Recipe& recipe = recipes.emplace_back(base);
            recipe.tile = {std::max<uint64_t>(across, 1), down, 1};
            recipe.group = {32, 4, 1};
            recipe.isWide = true;
        }
    }
    recipes.emplace_back(recipes[7]).group = {8, 16, 1};
    for (const Recipe::Sides tile : {Recipe::Sides{4, 1, 1}, {2, 4, 1}}) {
        Recipe& recipe = recipes.emplace_back(base);
        recipe.tile = tile;
        recipe.group = {32, 8, 1};
        recipe.isStrided = {true, false};
    }
    return recipes;
}

std::vector<Recipe> RecipeSpace::neighboursOf(const Recipe& recipe) const
{
    std::vector<Recipe> recipes;
    const auto scale = [&](const auto& member, uint64_t factor = 2) {
        member(recipes.emplace_back(recipe)) *= factor;
        member(recipes.emplace_back(recipe)) /= factor;
    };
    const auto flip = [&](bool Recipe::* member) { recipes.emplace_back(recipe).*member = !(recipe.*member); };
    for (size_t axis = 0; recipe.isTiled && axis < m_kernel.extent.size(); ++axis)
        scale([axis](Recipe& each) -> uint64_t& { return each.tile.at(axis); });
    flip(&Recipe::isWide);
    flip(&Recipe::selects);
    for (const uint64_t rounds : m_kernel.rounds)
        recipes.emplace_back(recipe).unroll = rounds;
    if (m_isCpu)
        scale([](Recipe& each) -> uint64_t& { return each.run; }, 4);
    for (size_t axis = 0; recipe.isTiled && axis < m_kernel.extent.size(); ++axis) {
        scale([axis](Recipe& each) -> uint64_t& { return each.group.at(axis); }, m_isCpu ? 8 : 2);
        if (axis < recipe.isStrided.size() && !m_isCpu)
            recipes.emplace_back(recipe).isStrided.at(axis) = !recipe.isStrided.at(axis);
    }
    if (!m_isCpu) {
        recipes.emplace_back(recipe).group = {recipe.group[0] * 2, recipe.group[1] / 2, recipe.group[2]};
        recipes.emplace_back(recipe).group = {recipe.group[0] / 2, recipe.group[1] * 2, recipe.group[2]};
    }
    recipes.emplace_back(recipe).unroll = 0;
    for (bool Recipe::* member : {&Recipe::fixesAll, &Recipe::hasInterior, &Recipe::restricts})
        flip(member);
    return fitted(std::move(recipes));
}

std::vector<Recipe> RecipeSpace::fitted(std::vector<Recipe> recipes) const
{
    constexpr uint64_t largestTile = 64;
    const Extent& extent = m_kernel.extent;
    for (Recipe& recipe : recipes) {
        recipe.constants.reset();
        recipe.selects = recipe.selects && m_kernel.hasBuiltIns;
        recipe.fixesAll = recipe.fixesAll && m_kernel.hasOtherIntegers;
        if (!recipe.isTiled) {
            recipe = {.unroll = recipe.unroll,
                      .restricts = recipe.restricts,
                      .selects = recipe.selects,
                      .fixesAll = recipe.fixesAll};
            continue;
        }
        recipe.tile = within(recipe.tile, extent.size());
        recipe.group = within(recipe.group, extent.size());
        recipe.run =
            std::min({recipe.run, longestRun, std::bit_ceil(extent[0]) / std::max<uint64_t>(recipe.tile[0], 1)});
        recipe.hasInterior = recipe.hasInterior && m_kernel.hasInterior;
        for (size_t axis = 0; axis < recipe.isStrided.size(); ++axis)
            recipe.isStrided.at(axis) =
                recipe.isStrided.at(axis) && recipe.tile.at(axis) > 1 && recipe.group.at(axis) > 1;
    }
    std::erase_if(recipes, [&](const Recipe& recipe) {
        const uint64_t inGroup = recipe.group[0] * recipe.group[1] * recipe.group[2];
        bool isTooLarge = inGroup > m_largestGroup || recipe.items() > largestTile * recipe.run;
        for (size_t axis = 0; recipe.isTiled && axis < extent.size(); ++axis)
            isTooLarge =
                isTooLarge || recipe.tile.at(axis) * recipe.group.at(axis) > std::max<uint64_t>(extent[axis] / 2, 1);
        return isTooLarge || recipe.items() == 0 || inGroup == 0;
    });
    return recipes;
}

} // namespace kernlathe
