#include "core/language/optimise/TiledKernel.h"

#include "core/base/Text.h"
#include "core/language/optimise/Elements.h"

#include <fmt/format.h>

namespace kernlathe::optimise {
namespace {

/// These two leave out a factor of 1.
std::string over(const std::string& dividend, uint64_t divisor)
{
    return divisor == 1 ? dividend : fmt::format("{} / {}", dividend, divisor);
}

std::string times(const std::string& factor, uint64_t other)
{
    return other == 1 ? factor : fmt::format("{} * {}", factor, other);
}

/// The digit of a number whose digits have those sizes, the lowest first.
std::string digitOf(const std::string& number, const Recipe::Sides& sizes, size_t place)
{
    const uint64_t below = countOf(Extent(sizes.begin(), sizes.begin() + static_cast<std::ptrdiff_t>(place)));
    const bool isHighest = below * sizes.at(place) == sizes[0] * sizes[1] * sizes[2];
    return sizes.at(place) == 1 ? "0" : over(number, below) + (isHighest ? "" : fmt::format(" % {}", sizes.at(place)));
}

class TiledKernel {
public:
    TiledKernel(const Subject& subject, const Survey& survey, const Tiling& tiling, Evaluator::Settings settings,
                Names& names)
        : m_subject(subject), m_survey(survey), m_tiling(tiling), m_recipe(tiling.recipe),
          m_settings(std::move(settings)), m_names(names),
          m_indexType(std::max(tiling.size(), tiling.items) <= INT32_MAX / 2 ? "uint" : "ulong")
    {
    }

    Listing body()
    {
        const std::string item = define("item", "get_global_id(0)");
        if (m_tiling.rest() > 0) {
            say("// The work-items that no tile covers, one each.");
            say(fmt::format("if ({} < {}) {{", item, m_tiling.firstTiled()));
            ++m_depth;
            sayRest(item);
            say("return;");
            --m_depth;
            say("}");
        }
        say(fmt::format("// A tile of {} work-items{}.",
                        toString(Extent(m_recipe.tile.begin(),
                                        m_recipe.tile.begin() + static_cast<std::ptrdiff_t>(m_tiling.dimensions))),
                        m_recipe.run > 1 ? " in each round of the loop" : ""));
        sayTiles(item);
        add(m_tables, std::move(m_lines));
        return std::move(m_tables);
    }

private:
    void say(std::string text, std::string variable = "")
    {
        m_lines.push_back({std::move(text), m_depth, std::move(variable)});
    }

    std::string define(const std::string& stem, const std::string& value)
    {
        std::string name = m_names.fresh(stem);
        say(fmt::format("const {} {} = {};", m_indexType, name, value), name);
        return name;
    }

    void define(const Unknown& unknown, const std::string& value)
    {
        say(fmt::format("const {} {} = {};", unknown.type(), unknown.name, value), unknown.name);
    }

    void returnIf(const std::vector<std::string>& conditions)
    {
        if (conditions.empty())
            return;
        say(fmt::format("if ({})", joined(conditions, " || ")));
        say("    return;");
    }

    /// The index in the whole range of a work-item of the rest: its own, and that of the tiled ones before it.
    std::string indexOfRest(const std::string& item)
    {
        const auto& [width, height, depth] = m_tiling.extent;
        const auto& [x, y, z] = m_tiling.box;
        const uint64_t first = (z.begin * height + y.begin) * width + x.begin;
        const auto capped = [&](const std::string& stem, const std::string& count, uint64_t each, uint64_t most) {
            const std::string whole = each == 0 || most == 0 ? std::to_string(most) : define(stem, over(count, each));
            return each == 0 || most == 0 ? whole : define(stem, fmt::format("{0} < {1} ? {0} : {1}", whole, most));
        };
        const uint64_t inSlice = width * height - x.size() * y.size();
        const std::string past = define("past", fmt::format("{} - {}", item, first));
        const std::string slices = capped("slices", past, inSlice, z.size() - 1);
        const std::string inLast =
            z.size() == 1 ? past : fmt::format("({} - {} * ({}){})", past, slices, m_indexType, inSlice);
        const std::string rows = capped("rows", inLast, width - x.size(), y.size() - 1);
        const std::string before = z.size() == 1 ? "" : fmt::format("{} * ({}){} + ", slices, m_indexType, y.size());
        return define("index", fmt::format("{0} < {1} ? {0} : {0} + ({2}{3} + 1) * ({4}){5}", item, first, before, rows,
                                           m_indexType, x.size()));
    }

    void sayRest(const std::string& item)
    {
        if (m_tiling.rest() < m_tiling.firstTiled())
            returnIf({fmt::format("{} >= {}", item, m_tiling.rest())});
        const std::string index = indexOfRest(item);
        Unknowns unknowns;
        const std::array<Affine, 3> place = Survey::addPlace(m_survey.whole, unknowns, m_names);
        for (size_t axis = 0; axis < place.size(); ++axis)
            define(unknowns[axis], digitOf(index, m_tiling.extent, axis));
        // The few work-items here are not worth a long build.
        Evaluator::Settings settings = m_settings;
        settings.unroll = std::min<uint64_t>(settings.unroll, 5);
        Evaluator evaluator(m_subject, unknowns, m_names, settings);
        Listing lines = evaluator.evaluate(m_survey.idsAt(place));
        add(m_lines, withPlainAccesses(std::move(lines), evaluator.findings().accesses), m_depth);
        add(m_tables, evaluator.tables());
    }

    /// Defines the unknowns for the tile of a work-item, and opens the loop of a run.
    void sayPlace(const std::string& item, const Unknowns& unknowns)
    {
        const std::string own =
            m_tiling.firstTiled() == 0 ? item : fmt::format("({} - {})", item, m_tiling.firstTiled());
        const std::string group = define("group", over(own, m_tiling.groupSize()));
        const std::string member = define("member", fmt::format("{} % {}", own, m_tiling.groupSize()));
        const Recipe::Sides groups{m_tiling.groupsOf(0), m_tiling.groupsOf(1), m_tiling.groupsOf(2)};
        std::vector<std::string> outside;
        std::array<std::string, 3> places;
        for (size_t axis = 0; axis < places.size(); ++axis) {
            const uint64_t side = m_recipe.group.at(axis);
            std::vector<std::string> parts;
            if (groups.at(axis) > 1)
                parts.push_back(times(digitOf(group, groups, axis),
                                      side * (m_tiling.isStrided(axis) ? m_recipe.tile.at(axis) : 1)));
            if (side > 1)
                parts.push_back(digitOf(member, m_recipe.group, axis));
            const std::string& place = places.at(axis) = define("place", parts.empty() ? "0" : joined(parts, " + "));
            const Interval tiles = m_tiling.tilesOf(axis);
            if (m_tiling.isStrided(axis) || (axis == 0 && m_recipe.run > 1))
                continue;
            if (tiles.begin > 0)
                outside.push_back(fmt::format("{} < {}", place, tiles.begin));
            if (tiles.end < groups.at(axis) * side)
                outside.push_back(fmt::format("{} >= {}", place, tiles.end));
        }
        returnIf(outside);
        for (size_t axis = m_recipe.run > 1 ? 1 : 0; axis < places.size(); ++axis)
            define(unknowns[axis], places.at(axis));
        if (m_recipe.run == 1)
            return;
        const Interval tiles = m_tiling.tilesOf(0);
        const std::string start = define("start", times(places[0], m_recipe.run));
        const Unknown end{m_names.fresh("end"), unknowns[0].bounds};
        define(end, fmt::format("{0} + {1} < {2} ? {0} + {1} : {2}", start, m_recipe.run, tiles.end));
        say(fmt::format("for ({0} {1} = {2} > {3} ? {2} : {3}; {1} < {4}; ++{1}) {{", end.type(), unknowns[0].name,
                        start, tiles.begin, end.name));
        ++m_depth;
    }

    void sayTiles(const std::string& item)
    {
        Unknowns unknowns;
        IdBounds part;
        for (size_t axis = 0; axis < part.size(); ++axis) {
            const uint64_t reach = (m_recipe.tile.at(axis) - 1) * m_recipe.group.at(axis);
            part.at(axis) =
                m_tiling.isStrided(axis) ? Interval{0, m_tiling.box.at(axis).size() - reach} : m_tiling.tilesOf(axis);
        }
        const std::array<Affine, 3> tile = Survey::addPlace(part, unknowns, m_names);
        sayPlace(item, unknowns);

        m_settings.shares = true;
        Evaluator evaluator(m_subject, unknowns, m_names, m_settings);
        std::vector<Listing> items;
        for (uint64_t index = 0; index < m_recipe.items() / m_recipe.run; ++index) {
            std::array<Affine, 3> place;
            for (uint64_t axis = 0, left = index; axis < place.size(); left /= m_recipe.tile.at(axis++)) {
                const uint64_t step = left % m_recipe.tile.at(axis);
                place.at(axis) =
                    m_tiling.isStrided(axis)
                        ? tile.at(axis) + Affine{m_tiling.box.at(axis).begin + step * m_recipe.group.at(axis)}
                        : tile.at(axis) * m_recipe.tile.at(axis) + Affine{step};
            }
            items.push_back(evaluator.evaluate(m_survey.idsAt(place)));
        }
        const Elements elements(m_subject, unknowns, evaluator.findings(), m_names, m_settings.readOnly,
                                m_recipe.isWide);
        add(m_lines, elements.around(interleaved(std::move(items))), m_depth);
        add(m_tables, evaluator.tables());
        if (m_recipe.run > 1) {
            --m_depth;
            say("}");
        }
    }

    const Subject& m_subject;
    const Survey& m_survey;
    const Tiling& m_tiling;
    const Recipe& m_recipe;
    Evaluator::Settings m_settings;
    Names& m_names;
    std::string m_indexType;
    Listing m_tables;
    Listing m_lines;
    int m_depth = 0;
};

} // namespace

Listing tiledBodyOf(const Subject& subject, const Survey& survey, const Tiling& tiling, Evaluator::Settings settings,
                    Names& names)
{
    return TiledKernel(subject, survey, tiling, std::move(settings), names).body();
}

} // namespace kernlathe::optimise
