#include "core/editor/Renaming.h"

#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/editor/BuiltIns.h"

#include <algorithm>
#include <set>
#include <utility>

namespace kernlathe {
namespace {

bool mayClash(const NameUses& one, const NameUses& other)
{
    using Kind = NameUses::Kind;
    if (one.kind == Kind::Macro || other.kind == Kind::Macro)
        return true;
    if (one.kind == Kind::Field || other.kind == Kind::Field)
        return one.kind == other.kind && one.scope == other.scope;
    return one.scope == 0 || other.scope == 0 || one.scope == other.scope;
}

bool belongsToOpenCl(const std::string& name)
{
    return findNamed(builtInSymbols(), name) || std::ranges::count(split(openClKeywords()), name) > 0 ||
           std::ranges::count(split(openClTypeNames()), name) > 0;
}

} // namespace

const NameUses* nameAt(const Program& program, const Place& place)
{
    const auto found = std::ranges::find_if(program.names, [&](const NameUses& thing) {
        return std::ranges::any_of(thing.places, [&](const Place& use) {
            return use.line == place.line && place.column >= use.column &&
                   place.column <= use.column + std::ssize(thing.name) && use.file == place.file;
        });
    });
    return found == program.names.end() ? nullptr : &*found;
}

Renaming planRenaming(const Program& program, const NameUses& thing, const std::string& to)
{
    if (!isIdentifier(to))
        refuse({}, "'{}' cannot be a name, which is made of letters, digits and _.", excerpt(to));
    if (belongsToOpenCl(to))
        refuse({}, "'{}' is a name of OpenCL C.", to);

    using Key = std::tuple<std::string, int, int>;
    std::set<Key, std::greater<>> places;
    std::set<const NameUses*> things;
    const auto add = [&](const NameUses& each) {
        things.insert(&each);
        for (const Place& place : each.places) {
            if (place.line == 0)
                refuse(
                    {},
                    "'{}' cannot be renamed, because it comes from the project's defines or is put together with ##.",
                    each.name);
            places.emplace(place.file, place.line, place.column);
        }
    };
    const auto isAmongPlaces = [&](const Place& place) {
        return places.contains({place.file, place.line, place.column});
    };
    add(thing);
    for (size_t before = 0; std::exchange(before, things.size()) != things.size();) {
        for (const NameUses& other : program.names) {
            if (other.name == thing.name && !things.contains(&other) &&
                std::ranges::any_of(other.places, isAmongPlaces))
                add(other);
        }
    }

    Renaming renaming;
    for (const NameUses* each : things) {
        if (std::ranges::any_of(program.names,
                                [&](const NameUses& other) { return other.name == to && mayClash(*each, other); }))
            refuse({}, "the name '{}' is taken.", to);
        renaming.things.push_back(*each);
    }
    for (const auto& [file, line, column] : places)
        renaming.places.push_back({file, line, column});
    return renaming;
}

} // namespace kernlathe
