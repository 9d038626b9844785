#pragma once

#include "core/model/Plan.h"

#include <set>

namespace kernlathe {

/// What shiftIds adds to the z of global ids. It is taken off again in the reports. All likely local sizes divide it.
constexpr uint64_t idShift = uint64_t{720720} * 64;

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

    uint64_t launch = 0;       ///< How many launches came before.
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

/// "invalid-access", "race", "barrier-divergence", "uninitialised" or "other".
std::string_view nameOf(Fault::Kind kind);

/// The same mistake, perhaps at another time.
bool isSameFault(const Fault& one, const Fault& other);

/// What Oclgrind said during one run.
struct SimulatorFindings {
    std::vector<Fault> faults;         ///< In order, without those that an earlier invalid access has caused.
    std::vector<Fault> unknown;        ///< Reports of a kind that Oclgrind 21.10 does not make.
    std::optional<Diagnostic> failure; ///< Oclgrind's own failure. Its reports on later launches are ignored.
    std::set<Fault::Kind> knownFaults; ///< What it found in our test kernel, which shows that its reports arrive.
    uint64_t launches = 0;
};

/// Reads Oclgrind's reports on a plan as they come, so that there can be any number of them.
class SimulatorLog {
public:
    /// With `racesOnly`, all other faults are left out, and so are the races of work-groups that made an invalid
    /// access.
    SimulatorLog(const Plan& plan, bool racesOnly);
    ~SimulatorLog();
    SimulatorLog(const SimulatorLog&) = delete;
    SimulatorLog& operator=(const SimulatorLog&) = delete;

    /// The text may end within a line.
    void read(std::string_view text);
    SimulatorFindings finish();

private:
    class Reader;

    std::unique_ptr<Reader> m_reader;
    std::string m_unread;
};

/// Adds the faults that are new. Two passes see the same occurrences, so counts are not added: the higher one stays.
void mergeFaults(std::vector<Fault>& into, const std::vector<Fault>& more);

/// One diagnostic of that severity, and for a race a note at the other access.
Diagnostics diagnosticsOf(const Fault& fault, Severity severity = Severity::Error);

} // namespace kernlathe
