#pragma once

#include "core/model/Plan.h"
#include "core/tasks/instrumented/Fault.h"

#include <set>

namespace kernlathe {

/// What shiftIds adds to the z of global ids. It is taken off again in the reports. All likely local sizes divide it.
constexpr uint64_t idShift = uint64_t{720720} * 64;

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

} // namespace kernlathe
