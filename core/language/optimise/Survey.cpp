#include "core/language/optimise/Survey.h"

#include "core/language/optimise/Independence.h"

#include <fmt/core.h>

namespace kernlathe::optimise {

Survey::Survey(const Subject& subject, bool fixesAll, bool mayFold) : m_subject(subject)
{
    const Extent& global = subject.facts.global;
    setRange(global);
    range.items = countOf(global);
    // Unrolling shows the offsets in tables, but is not worth a refusal.
    settings = {.constants = UINT64_MAX, .unroll = 9};
    try {
        findings = findingsIn(whole);
    } catch (const Error&) {
        settings.unroll = 0;
        findings = findingsIn(whole);
    }
    settings.constants = fixesAll ? UINT64_MAX : findings.sizes;
    const auto rowLength = static_cast<uint64_t>(findings.rowLength.value_or(range.items));
    if (mayFold && global.size() == 1 && rowLength <= range.items / 2) {
        setRange({rowLength, roundUp(range.items, rowLength) / rowLength});
        range.isFolded = true;
    }
    findings = evaluate(whole, m_unknowns, false);
    for (size_t parameter = 0; parameter < subject.facts.arguments.size(); ++parameter) {
        if (std::ranges::none_of(findings.accesses, [&](const MemoryAccess& access) {
                return access.isWrite && subject.sharerOf(access.parameter) == subject.sharerOf(parameter);
            }))
            settings.readOnly.insert(parameter);
    }
}

void Survey::setRange(const Extent& extent)
{
    range.dimensions = std::max<size_t>(extent.size(), 1);
    std::ranges::copy(extent, range.extent.begin());
    std::ranges::transform(range.extent, whole.begin(), [](uint64_t side) { return Interval{0, side}; });
}

std::array<Affine, 3> Survey::addPlace(const IdBounds& part, Unknowns& unknowns, Names& names)
{
    std::array<Affine, 3> place;
    for (size_t axis = 0; axis < place.size(); ++axis) {
        const auto [begin, end] = part.at(axis);
        const size_t unknown = unknowns.add({names.fresh(std::string(1, "xyz"[axis])), {begin, end - 1}});
        place.at(axis) = end - begin == 1 ? Affine{begin} : Affine{0, {{unknown, 1}}};
    }
    return place;
}

std::array<Affine, 3> Survey::idsAt(const std::array<Affine, 3>& place) const
{
    return range.isFolded ? std::array<Affine, 3>{place[0] + place[1] * range.extent[0]} : place;
}

Evaluator::Findings Survey::evaluate(const IdBounds& part, Unknowns& unknowns, bool seeksInterior) const
{
    Names names(m_subject.context);
    const std::array<Affine, 3> place = addPlace(part, unknowns, names);
    if (seeksInterior)
        unknowns.seekInterior();
    Evaluator evaluator(m_subject, unknowns, names, settings);
    evaluator.evaluate(idsAt(place));
    return evaluator.findings();
}

Evaluator::Findings Survey::findingsIn(const IdBounds& part) const
{
    Unknowns unknowns;
    return evaluate(part, unknowns, false);
}

IdBounds Survey::interior() const
{
    Unknowns unknowns;
    evaluate(whole, unknowns, true);
    IdBounds part;
    for (size_t axis = 0; axis < part.size(); ++axis) {
        const Bounds bounds = unknowns[axis].bounds;
        part.at(axis) = {static_cast<uint64_t>(bounds.low), static_cast<uint64_t>(bounds.high + 1)};
    }
    return part;
}

double Survey::mostRounds() const
{
    Survey rolled = *this;
    rolled.settings.unroll = 0;
    return rolled.findingsIn(whole).allRounds;
}

std::optional<Diagnostic> Survey::obstacle() const
{
    if (m_subject.facts.global.empty())
        return m_subject.noteAt(m_subject.kernel->getLocation(), "its range differs from launch to launch.");
    if (findings.obstacle)
        return findings.obstacle;
    const MemoryAccess* write = firstSharedWrite(findings.accesses, m_unknowns, m_subject);
    if (!write)
        return std::nullopt;
    return m_subject.noteAt(write->location,
                            fmt::format("the analysis cannot prove that no other work-item reads or writes the element "
                                        "of '{}' that is written here.",
                                        m_subject.kernel->getParamDecl(write->parameter)->getNameAsString()));
}

} // namespace kernlathe::optimise
