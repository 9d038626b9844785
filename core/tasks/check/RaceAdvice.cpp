#include "core/tasks/check/RaceAdvice.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernlathe {
namespace {

std::string adviceOnRace(const Fault& fault, const std::vector<Fault>& all, bool hasMemoryFences)
{
    const Fault::Race& race = fault.race;
    const char* flag = race.isLocal ? "CLK_LOCAL_MEM_FENCE" : "CLK_GLOBAL_MEM_FENCE";
    // Where work-items overwrite each other, the reads of that place race too, and no barrier helps them.
    const bool isShared = std::ranges::any_of(all, [&](const Fault& each) {
        return each.race.overwrites && each.data == fault.data &&
               (each.place == fault.place || each.place == fault.other);
    });
    if (race.lacksFence && !race.crossesGroups)
        return fmt::format("The barrier between them does not order this memory: give it {}.", flag);
    if (race.atomic.ends_with("cmpxchg"))
        return "A plain access races with the compare-and-swap. If it is the loop's first read, make that atomic too, "
               "as atomic_or(p, 0) is, or start from any guess.";
    if (!race.atomic.empty() && race.crossesGroups)
        return "Only one of the two is atomic. Make both atomic, or move the plain access to another step.";
    if (isShared && race.isLocal)
        return "The whole work-group shares local memory. If each work-item needs its own value, make the variable "
               "private or index it by the local id. If they combine their values, use an atomic.";
    if (isShared)
        return "Give each work-item an element of its own, or use an atomic to combine their values.";
    if (race.crossesGroups)
        return "Work-groups cannot wait for each other. Write to a different buffer from the one that the kernel "
               "reads, or move one access "
               "to another step.";
    return fmt::format("Put barrier({}) between the two{}.", flag,
                       hasMemoryFences ? ": mem_fence does not wait for other work-items" : "");
}

} // namespace

void adviseOnRaces(std::vector<Fault>& faults, bool hasMemoryFences)
{
    for (Fault& fault : faults) {
        if (fault.kind == Fault::Kind::Race)
            fault.sentence += " " + adviceOnRace(fault, faults, hasMemoryFences);
    }
}

} // namespace kernlathe
