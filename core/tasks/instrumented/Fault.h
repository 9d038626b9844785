#pragma once

#include "core/base/Error.h"
#include "core/model/Shape.h"

namespace kernlathe {

/// One mistake of a kernel, however often it happened. The details are those of its first time.
struct Fault {
    enum class Kind : uint8_t { InvalidAccess, Race, Divergence, Uninitialised, DivisionByZero, Other };

    Kind kind = Kind::Other;
    Place place;
    std::string kernel;
    std::string data;             ///< Or the name of an array. Oclgrind knows none for local and private memory.
    std::optional<int64_t> index; ///< Of the element of that data.
    Extent workItem;              ///< Its global id; empty where only the work-group is known.
    std::string sentence;
    Place other; ///< Of a race's second access.
    uint64_t count = 1;

    uint64_t launch = 0; ///< How many launches came before.
    uint64_t piece = 0;
    bool isOfDevice = false;   ///< The instrumented program found it, and not Oclgrind.
    bool copiesStruct = false; ///< To global memory. Oclgrind may mistake its padding for an uninitialised value.

    /// Each flag is set if it was true at any time that the race happened.
    struct Race {
        bool isLocal = false;
        bool crossesGroups = false;
        bool overwrites = false; ///< Both work-items ran the same store.
        bool lacksFence = false; ///< It is gone once every barrier has both fence flags.
        std::string atomic;      ///< The function, if one of the two accesses is atomic.
    } race;
};

/// "invalid-access", "race", "barrier-divergence", "uninitialised", "division-by-zero" or "other".
std::string_view nameOf(Fault::Kind kind);

/// The same mistake, perhaps at another time.
bool isSameFault(const Fault& one, const Fault& other);

/// One diagnostic of that severity, and for a race a note at the other access.
Diagnostics diagnosticsOf(const Fault& fault, Severity severity = Severity::Error);

} // namespace kernlathe
