#pragma once

#include "core/runner/Runner.h"
#include "core/tasks/check/SimulatorLog.h"

namespace kernlathe {

/// A time limit for the launches of a full check, which may take hours.
constexpr double fullCheckSeconds = 7 * 86400;

/// Something that a check did not cover.
struct Gap {
    /// From Unsupported on, the simulator did not get to the end of the steps.
    enum class Reason : uint8_t {
        WorkGroups,
        Races,
        Uninitialised,
        LocalSize,
        Macros,
        Doubt,
        Unsupported,
        SimulatorFailed,
        OutOfMemory,
        TimedOut
    };

    Reason reason = Reason::SimulatorFailed;
    std::string sentence;
    Place place;

    bool endsCheck() const { return reason >= Reason::Unsupported; }
};

/// "work-groups", "out-of-memory" and so on.
std::string_view nameOf(Gap::Reason reason);

struct Check {
    /// A Mismatch if there are faults, which are among its diagnostics. It fails only as the project would on the
    /// device, before any launch: a failure of the simulator is a Gap.
    Report report;
    std::vector<Fault> faults;
    std::vector<Gap> gaps;  ///< None if the check is complete.
    bool isPartial = false; ///< A full check would cover more work-groups.
};

/// Runs the project under Oclgrind, with the sizes, variants, macros and tuning that it would have on `device`.
/// Unless `isFull`, a project that would take more than a few seconds is checked in part.
Check check(const Project& project, const Device& device, bool isFull, Runner& runner, const RunOptions& runOptions);

/// The sentences of all gaps.
std::string leftOutOf(const Check& check);

/// "No faults were found.", "Not checked, because ..." and the like.
std::string summaryOf(const Check& check);

} // namespace kernlathe
