#include "core/model/Recipe.h"

#include "core/base/Refuse.h"
#include "core/model/Shape.h"

#include <algorithm>

namespace kernlathe {
namespace {

std::string sidesText(const Recipe::Sides& sides)
{
    Extent extent(sides.begin(), sides.end());
    while (extent.size() > 1 && extent.back() == 1)
        extent.pop_back();
    return toString(extent);
}

} // namespace

std::vector<std::string> phrasesOf(const Recipe& recipe)
{
    std::vector<std::string> phrases;
    const auto add = [&](bool applies, std::string phrase) {
        if (applies)
            phrases.push_back(std::move(phrase));
    };
    const auto [inX, inY] = recipe.isStrided;
    const std::string_view stride = inX && inY ? " strided" : inX ? " strided in x" : inY ? " strided in y" : "";
    add(recipe.items() > recipe.run, fmt::format("coarsen {}{}", sidesText(recipe.tile), stride));
    add(recipe.run > 1, fmt::format("runs of {}", recipe.run));
    add(recipe.isTiled, "groups of " + sidesText(recipe.group));
    add(recipe.hasInterior, "interior");
    add(recipe.isWide, "wide accesses");
    add(recipe.unroll > 0, fmt::format("unroll up to {}", recipe.unroll));
    add(recipe.restricts, "restrict");
    add(recipe.selects, "plain built-ins");
    add(true, recipe.fixesAll ? "constant integers" : "constant sizes");
    return phrases;
}

std::vector<uint64_t> numbersOf(const Recipe& recipe)
{
    const auto& [isTiled, tile, isStrided, run, group, hasInterior, isWide, unroll, restricts, selects, fixesAll,
                 constants] = recipe;
    return {tile[0], tile[1],      tile[2],      run,         group[0], group[1],  group[2], unroll,
            isTiled, isStrided[0], isStrided[1], hasInterior, isWide,   restricts, selects,  fixesAll};
}

Recipe recipeFrom(const std::vector<uint64_t>& numbers)
{
    constexpr std::ptrdiff_t sides = 7;
    const auto isSide = [](uint64_t side) { return side > 0 && side <= UINT16_MAX; };
    if (numbers.size() != numbersOf({}).size() || !std::all_of(numbers.begin(), numbers.begin() + sides, isSide))
        refuse({}, "these are not the numbers of a rewrite.");
    const auto flag = [&](size_t index) { return numbers[index] != 0; };
    return {flag(8),
            {numbers[0], numbers[1], numbers[2]},
            {flag(9), flag(10)},
            numbers[3],
            {numbers[4], numbers[5], numbers[6]},
            flag(11),
            flag(12),
            numbers[7],
            flag(13),
            flag(14),
            flag(15)};
}

} // namespace kernlathe
