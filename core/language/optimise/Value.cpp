#include "core/language/optimise/Value.h"

#include <algorithm>

namespace kernlathe::optimise {

Known either(const Known& one, const Known& other)
{
    return {one.exact == other.exact && one.memory == other.memory ? one.exact : std::nullopt,
            one.bounds.join(other.bounds), one.arguments | other.arguments,
            one.memory == other.memory ? one.memory : Known::anyMemory, std::max(one.magnitude, other.magnitude)};
}

State either(const State& one, const State& other, const Unknowns& unknowns)
{
    if (!one.isReachable || !other.isReachable)
        return one.isReachable ? one : other;
    const auto within = [&](Known known, const Box& box) {
        if (known.exact)
            known.bounds = known.bounds.meet(unknowns.boundsOf(*known.exact, box));
        return known;
    };
    State both;
    for (const auto& [variable, known] : one.variables) {
        if (const auto found = other.variables.find(variable); found != other.variables.end())
            both.variables[variable] = either(within(known, one.box), within(found->second, other.box));
    }
    for (const auto& [unknown, bounds] : one.box) {
        if (other.box.contains(unknown))
            both.box[unknown] = bounds.join(other.box.at(unknown));
    }
    std::ranges::copy_if(one.written, std::inserter(both.written, both.written.end()),
                         [&](const auto& element) { return other.written.contains(element); });
    return both;
}

} // namespace kernlathe::optimise
