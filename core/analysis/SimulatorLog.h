#pragma once

#include "core/model/Plan.h"

namespace kernlathe {

/// One mistake of a kernel, however often it happened. The details are those of its first time.
struct Fault {
    enum class Kind : uint8_t { InvalidAccess, Race, Divergence, Uninitialised, Other };

    Kind kind = Kind::Other;
    Place place;
    std::string kernel;
    std::string data;             ///< Empty for local and private memory.
    std::optional<int64_t> index; ///< Of the element of that data.
    Extent workItem;              ///< Its global id; empty where only the work-group is known.
    std::string sentence;
    Place other; ///< Of a race's second access.
    uint64_t count = 1;
};

/// "invalid-access", "race", "barrier-divergence", "uninitialised" or "other".
std::string_view nameOf(Fault::Kind kind);

/// The faults in Oclgrind's reports on that plan, in order. What only follows from an invalid access is left out. With
/// `racesOnly`, so is all else, and the races of work-groups that made one.
std::vector<Fault> faultsIn(std::string_view log, const Plan& plan, bool racesOnly = false);

/// Adds those that are new. Two passes see the same repeats, so the higher count stays.
void mergeFaults(std::vector<Fault>& into, const std::vector<Fault>& more);

/// An error, and for a race a note at its other end.
Diagnostics diagnosticsOf(const Fault& fault);

} // namespace kernlathe
