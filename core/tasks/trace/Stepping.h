#pragma once

#include "core/tasks/trace/Events.h"

// Moving through a trace. A position is the index of an event, and stands for the time when its line has run.

namespace kernlathe {

enum class Direction : int8_t { Back = -1, Forward = 1 };
enum class Stride : uint8_t {
    Into, ///< The next line that runs, in whichever function.
    Over, ///< The next of this function or a caller.
    Out,  ///< The next of a caller.
    Round ///< The next time that this line runs.
};

/// Unset if there is no such event in that direction.
std::optional<size_t> stepFrom(const Trace& trace, size_t at, Stride stride, Direction direction);
std::optional<size_t> findFrom(const Trace& trace, size_t at, Direction direction,
                               const std::function<bool(const Event&)>& matches);

/// The events in which the callers are, the kernel's first, and then `at` itself.
std::vector<size_t> callsAt(const Trace& trace, size_t at);
/// For each line that has run in those calls, its latest event.
std::vector<size_t> latestOfEachLine(const Trace& trace, size_t at);
/// Which time this is that the line runs in its call, from 1, and how often it does in all.
std::pair<size_t, size_t> roundAt(const Trace& trace, size_t at);

struct VariableInScope {
    std::string name;
    std::string type;
    Json value;
    bool isChanged = false; ///< By this line.
};

/// Those of the event's function, in the order of their declarations.
std::vector<VariableInScope> variablesAt(const Trace& trace, size_t at);

/// The latest read of each element of local memory so far, as its event and its index among the event's reads.
std::vector<std::pair<size_t, size_t>> localReadsAt(const Trace& trace, size_t at);

} // namespace kernlathe
