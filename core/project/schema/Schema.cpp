#include "core/project/schema/Schema.h"

#include "core/base/Refuse.h"

namespace kernlathe {
namespace {

using Holds = KeyRule::Holds;

// docs/project-file.md describes each key. The members of [programs], [params], [data], [expect], [view],
// [workarounds], `defines`, `carry`, `set` and `args` have names that the user chooses.
constexpr auto keyRules = std::to_array<KeyRule>({
    {Section::Root, key::format, Holds::Expression},
    {Section::Root, key::program, Holds::Table},
    {Section::Root, key::programs, Holds::Table},
    {Section::Root, key::params, Holds::Table},
    {Section::Root, key::tune, Holds::Table},
    {Section::Root, key::data, Holds::Table},
    {Section::Root, key::step, Holds::Table},
    {Section::Root, key::expect, Holds::Table},
    {Section::Root, key::workarounds, Holds::Table},
    {Section::Root, key::play, Holds::Table},
    {Section::Root, key::view, Holds::Table},

    {Section::Program, key::sources, Holds::File},
    {Section::Program, key::include, Holds::Folder},
    {Section::Program, key::defines, Holds::Template},
    {Section::Program, key::options, Holds::Word},
    {Section::Program, key::standard, Holds::Word},
    {Section::Program, key::binaries, Holds::File},
    {Section::Program, key::defineParams, Holds::Expression},
    {Section::Program, key::captured, Holds::Word},

    {Section::Parameter, key::value, Holds::Expression},
    {Section::Parameter, key::min, Holds::Expression},
    {Section::Parameter, key::max, Holds::Expression},
    {Section::Parameter, key::step, Holds::Expression},
    {Section::Parameter, key::tune, Holds::Expression},

    {Section::Tune, key::require, Holds::Expression},
    {Section::Tune, key::goal, Holds::Word},
    {Section::Tune, key::abs, Holds::Expression},
    {Section::Tune, key::rel, Holds::Expression},
    {Section::Tune, key::ulp, Holds::Expression},

    {Section::Data, key::type, Holds::Word, KeyGroup::Element},
    {Section::Data, key::pixels, Holds::Word, KeyGroup::Element},
    {Section::Data, key::normalized, Holds::Expression},
    {Section::Data, key::access, Holds::Word},
    {Section::Data, key::count, Holds::Expression, KeyGroup::Size},
    {Section::Data, key::size, Holds::Expression, KeyGroup::Size},
    {Section::Data, key::like, Holds::Expression},
    {Section::Data, key::rowAlign, Holds::Expression},
    {Section::Data, key::file, Holds::File, KeyGroup::Contents},
    {Section::Data, key::values, Holds::Expression, KeyGroup::Contents},
    {Section::Data, key::fill, Holds::Expression, KeyGroup::Contents},
    {Section::Data, key::formula, Holds::Expression, KeyGroup::Contents},
    {Section::Data, key::random, Holds::Table, KeyGroup::Contents},
    {Section::Data, key::memory, Holds::Word},
    {Section::Data, key::pin, Holds::Expression},
    {Section::Data, key::overwritten, Holds::Expression},

    {Section::Random, key::seed, Holds::Expression},
    {Section::Random, key::min, Holds::Expression},
    {Section::Random, key::max, Holds::Expression},

    {Section::Step, key::kernel, Holds::Template, KeyGroup::Action},
    {Section::Step, key::global, Holds::Expression, KeyGroup::None, true},
    {Section::Step, key::local, Holds::Expression, KeyGroup::None, true},
    {Section::Step, key::offset, Holds::Expression, KeyGroup::None, true},
    {Section::Step, key::flops, Holds::Expression, KeyGroup::None, true},
    {Section::Step, key::args, Holds::Table, KeyGroup::None, true},
    {Section::Step, key::repeat, Holds::Expression},
    {Section::Step, key::swap, Holds::Expression},
    {Section::Step, key::steps, Holds::Table, KeyGroup::Action},
    {Section::Step, key::until, Holds::Expression},
    {Section::Step, key::reset, Holds::Expression, KeyGroup::Action},
    {Section::Step, key::set, Holds::Table, KeyGroup::Action},
    {Section::Step, key::name, Holds::Word},
    {Section::Step, key::program, Holds::Word, KeyGroup::None, true},
    {Section::Step, key::rest, Holds::Word, KeyGroup::None, true},
    {Section::Step, key::split, Holds::Table, KeyGroup::None, true},
    {Section::Step, key::stream, Holds::Word, KeyGroup::None, true},

    {Section::Split, key::by, Holds::Word},
    {Section::Split, key::halo, Holds::Expression},
    {Section::Split, key::whole, Holds::Expression},
    {Section::Split, key::chunk, Holds::Expression},

    {Section::Sampler, key::normalized, Holds::Expression},
    {Section::Sampler, key::address, Holds::Word},
    {Section::Sampler, key::filter, Holds::Word},

    {Section::LocalMemory, key::local, Holds::Expression},

    {Section::Pointer, key::data, Holds::Expression},
    {Section::Pointer, key::offset, Holds::Expression},

    {Section::Expectation, key::file, Holds::File, KeyGroup::Contents},
    {Section::Expectation, key::values, Holds::Expression, KeyGroup::Contents},
    {Section::Expectation, key::fill, Holds::Expression, KeyGroup::Contents},
    {Section::Expectation, key::formula, Holds::Expression, KeyGroup::Contents},
    {Section::Expectation, key::abs, Holds::Expression},
    {Section::Expectation, key::rel, Holds::Expression},
    {Section::Expectation, key::ulp, Holds::Expression},

    {Section::Play, key::carry, Holds::Table},
    {Section::Play, key::rate, Holds::Expression},

    {Section::View, key::as, Holds::Word},
    {Section::View, key::horizontal, Holds::Word},
    {Section::View, key::vertical, Holds::Word},
});

} // namespace

std::span<const KeyRule> projectSchema()
{
    return keyRules;
}

std::vector<std::string> keysIn(Section section, KeyGroup group)
{
    std::vector<std::string> keys;
    for (const KeyRule& rule : keyRules) {
        if (rule.section == section && rule.group == group)
            keys.emplace_back(rule.name);
    }
    return keys;
}

const Value* memberIn(const Value& table, Section section, KeyGroup group)
{
    const Value* first = nullptr;
    for (const std::string& name : keysIn(section, group)) {
        const Value* found = table.find(name);
        if (found && first)
            refuse(found->keyPlace(), "'{}' and '{}' cannot both be given.", first->name, name);
        first = found ? found : first;
    }
    return first;
}

void checkTable(const Value& table, Section section)
{
    std::vector<std::string_view> known;
    for (const KeyRule& rule : keyRules) {
        if (rule.section == section)
            known.push_back(rule.name);
    }
    table.allowKeys(known);
    for (const KeyGroup group : {KeyGroup::Element, KeyGroup::Size, KeyGroup::Contents, KeyGroup::Action})
        memberIn(table, section, group);
}

std::vector<Path> programsIn(const Value& root)
{
    std::vector<Path> paths{{key::program}};
    for (const Value& each : root.membersOf(key::programs))
        paths.push_back({key::programs, each.name});
    return paths;
}

std::vector<NamedPath> pathsNamedIn(const Value& root)
{
    std::vector<NamedPath> paths;
    const auto addFrom = [&](const Path& table, Section section) {
        for (const KeyRule& rule : keyRules) {
            if (rule.section != section || (rule.holds != Holds::File && rule.holds != Holds::Folder))
                continue;
            if (Path path = extended(table, std::string(rule.name)); root.find(path))
                paths.push_back({std::move(path), section, rule.holds == Holds::Folder});
        }
    };
    for (const Path& program : programsIn(root))
        addFrom(program, Section::Program);
    for (const Value& data : root.membersOf(key::data))
        addFrom({key::data, data.name}, Section::Data);
    for (const Value& expectation : root.membersOf(key::expect))
        addFrom({key::expect, expectation.name}, Section::Expectation);
    return paths;
}

} // namespace kernlathe
