#include "core/tasks/trace/Parting.h"

#include "core/tasks/trace/Values.h"

namespace kernlathe {

namespace {

/// Something that a work-item did.
struct Fact {
    uint64_t entry = 0;
    size_t event = 0;
    std::string subject; ///< "x", "the read of src[3]"; empty for the start of a line.
    Json value;
};

/// In the order in which they happened, so that a function's own lines come before the use of its result.
std::vector<Fact> factsOf(const Trace& trace)
{
    std::vector<Fact> facts;
    VariableValues values(*trace.program);
    for (size_t i = 0; i < trace.resumesAt.value_or(trace.events.size()); ++i) {
        const Event& event = trace.events[i];
        facts.push_back({event.entry, i, "", fmt::format("{}:{}", event.place.file, event.place.line)});
        for (const TracedAccess& read : event.reads)
            facts.push_back({read.entry, i, "the read of " + read.element, read.value});
        // A write's entry comes before the work that gives its value, so it counts at the end of its line.
        size_t next = i + 1;
        while (!event.writes.empty() && next < trace.events.size() && trace.events[next].depth > event.depth)
            ++next;
        for (const TracedAccess& write : event.writes)
            facts.push_back({next < trace.events.size() ? trace.events[next].entry - 1 : UINT64_MAX, i, write.element,
                             write.value});
        for (const Change& change : event.changes) {
            values.apply(change);
            if (!change.bytes.empty() || !change.pointer.empty()) {
                auto [name, value] = values.describe(change);
                facts.push_back({change.entry, i, name, std::move(value)});
            }
        }
    }
    std::ranges::stable_sort(facts, {}, &Fact::entry);
    return facts;
}

/// Addresses differ between devices, and mean nothing.
bool agree(const Json& one, const Json& other)
{
    if (one.is_structured() && one.type() == other.type())
        return std::ranges::equal(one, other, agree);
    return one == other || (one.is_string() && other.is_string() && one.get<std::string>().starts_with("0x"));
}

} // namespace

std::optional<Parting> partingOf(const Trace& one, const std::string& name, const Trace& other,
                                 const std::string& otherName)
{
    const std::vector<Fact> own = factsOf(one);
    const std::vector<Fact> others = factsOf(other);
    const auto [here, there] = std::ranges::mismatch(own, others, [](const Fact& first, const Fact& second) {
        return first.subject == second.subject && agree(first.value, second.value);
    });
    const bool hasEnded = here == own.end();
    const bool otherHasEnded = there == others.end();
    if (own.empty() || (hasEnded && otherHasEnded) || (hasEnded && one.resumesAt) || (otherHasEnded && other.resumesAt))
        return std::nullopt;
    if (!hasEnded && !otherHasEnded && !here->subject.empty() && here->subject == there->subject)
        return Parting{here->event, fmt::format("{} is {} on {}, and {} on {}.", here->subject, toText(here->value),
                                                name, toText(there->value), otherName)};
    const auto actOf = [](const Trace& trace, const Fact* fact) {
        if (!fact)
            return std::string("ends");
        return fact->subject.empty() ? fmt::format("goes on to line {}", trace.events[fact->event].place.line)
                                     : "comes to " + fact->subject;
    };
    const bool isBranch = hasEnded || here->subject.empty();
    return Parting{isBranch && here != own.begin() ? std::prev(here)->event : here->event,
                   fmt::format("the work-item {} on {}, and {} on {}.", actOf(one, hasEnded ? nullptr : &*here), name,
                               actOf(other, otherHasEnded ? nullptr : &*there), otherName)};
}

} // namespace kernlathe
