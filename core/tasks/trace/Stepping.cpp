#include "core/tasks/trace/Stepping.h"

#include "core/tasks/trace/Values.h"

namespace kernlathe {

namespace {

bool isOnSameLine(const Event& one, const Event& other)
{
    return one.place.line == other.place.line && one.place.file == other.place.file;
}

/// The first event that is known to be followed by `at` without a gap.
size_t startOfPart(const Trace& trace, size_t at)
{
    return trace.resumesAt && at >= *trace.resumesAt ? *trace.resumesAt : 0;
}

} // namespace

std::optional<size_t> findFrom(const Trace& trace, size_t at, Direction direction,
                               const std::function<bool(const Event&)>& matches)
{
    // Before the first event, the index wraps around to beyond the last.
    while ((at += static_cast<size_t>(direction)) < trace.events.size()) {
        if (matches(trace.events[at]))
            return at;
    }
    return std::nullopt;
}

std::optional<size_t> stepFrom(const Trace& trace, size_t at, Stride stride, Direction direction)
{
    const Event& from = trace.events.at(at);
    return findFrom(trace, at, direction, [&](const Event& event) {
        switch (stride) {
        case Stride::Over: return event.depth < from.depth || event.call == from.call;
        case Stride::Out: return event.depth < from.depth;
        case Stride::Round: return isOnSameLine(event, from);
        default: return true;
        }
    });
}

std::vector<size_t> callsAt(const Trace& trace, size_t at)
{
    std::vector<size_t> calls{at};
    for (size_t i = at; i-- > startOfPart(trace, at) && trace.events[calls[0]].depth > 0;) {
        if (trace.events[i].depth < trace.events[calls[0]].depth)
            calls.insert(calls.begin(), i);
    }
    return calls;
}

std::vector<size_t> latestOfEachLine(const Trace& trace, size_t at)
{
    std::map<std::pair<std::string_view, int>, size_t> latest;
    for (const size_t current : callsAt(trace, at)) {
        const size_t call = trace.events[current].call;
        for (size_t i = call; i <= current; ++i) {
            if (const Event& event = trace.events[i]; event.call == call)
                latest[{event.place.file, event.place.line}] = i;
        }
    }
    std::vector<size_t> events;
    events.reserve(latest.size());
    for (const auto& [line, event] : latest)
        events.push_back(event);
    return events;
}

std::pair<size_t, size_t> roundAt(const Trace& trace, size_t at)
{
    const Event& own = trace.events.at(at);
    std::pair<size_t, size_t> round;
    for (size_t i = own.call; i < trace.events.size() && trace.events[i].depth >= own.depth; ++i) {
        if (trace.events[i].call == own.call && isOnSameLine(trace.events[i], own)) {
            round.first += i <= at ? 1 : 0;
            ++round.second;
        }
    }
    return round;
}

std::vector<VariableInScope> variablesAt(const Trace& trace, size_t at)
{
    const Instrumented& program = *trace.program;
    const Event& own = trace.events.at(at);
    // The line is over only when the functions that it calls have returned.
    size_t end = at + 1;
    while (end < trace.events.size() && end != trace.resumesAt && trace.events[end].depth > own.depth)
        ++end;
    std::vector<const Change*> changes;
    std::map<size_t, bool> declared; // With whether this line changes it.
    for (size_t i = own.call; i < end; ++i) {
        for (const Change& change : trace.events[i].changes) {
            changes.push_back(&change);
            if (program.variables[change.variable].function == own.function)
                declared[change.variable] = i >= at;
        }
    }
    std::ranges::stable_sort(changes, {}, &Change::entry);
    VariableValues values(program);
    for (const Change* change : changes)
        values.apply(*change);

    std::multimap<std::pair<int, int>, VariableInScope> inOrder;
    for (const auto& [id, isChanged] : declared) {
        const Variable& variable = program.variables[id];
        if (own.place.file != variable.place.file ||
            (own.place.line <= variable.lastLine && (own.place.line >= variable.place.line || isChanged)))
            inOrder.insert({{variable.place.line, variable.place.column},
                            {variable.name, program.types[variable.type].name + (variable.isPointer ? "*" : ""),
                             values.valueOf(id), isChanged}});
    }
    std::vector<VariableInScope> variables;
    variables.reserve(inOrder.size());
    for (auto& [place, variable] : inOrder)
        variables.push_back(std::move(variable));
    return variables;
}

std::vector<std::pair<size_t, size_t>> localReadsAt(const Trace& trace, size_t at)
{
    std::map<std::pair<size_t, uint64_t>, std::pair<size_t, size_t>> latest;
    for (size_t i = startOfPart(trace, at); i <= at; ++i) {
        const std::vector<TracedAccess>& reads = trace.events[i].reads;
        for (size_t read = 0; read < reads.size(); ++read) {
            if (const std::optional<Watch>& watch = reads[read].watch; watch && watch->isLocal)
                latest[{watch->owner, watch->offset}] = {i, read};
        }
    }
    std::vector<std::pair<size_t, size_t>> reads;
    reads.reserve(latest.size());
    for (const auto& [element, read] : latest)
        reads.push_back(read);
    return reads;
}

} // namespace kernlathe
