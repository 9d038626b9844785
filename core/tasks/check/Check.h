#pragma once

#include "core/tasks/Task.h"
#include "core/tasks/check/SimulatorLog.h"

namespace kernlathe {

/// Something that a check did not cover.
struct Gap {
    /// The first three are of the check on the device. Unsupported and all later reasons mean that the simulator did
    /// not get to the end of the steps.
    enum class Reason : uint8_t {
        NotInstrumented,
        DeviceFailed,
        Differs,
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

struct CheckRequest {
    Project project;
    Device device;             ///< The project gets the sizes, variants, macros and tuning that it would have there.
    bool isFull = false;       ///< Otherwise a project that would take more than a few seconds is checked only in part.
    bool keepsTimeout = false; ///< Otherwise a full check, which may take hours, has practically no time limit.
};

struct CheckResult {
    /// Its status is Mismatch if there are faults, which are among its diagnostics. Any other failure is one that the
    /// project would also have on the device, before any launch. A failure of the simulator is a Gap instead.
    Report report;
    std::vector<Fault> faults;
    std::vector<Gap> gaps;                  ///< None if the check is complete.
    bool isPartial = false;                 ///< A full check would cover more work-groups.
    std::optional<uint64_t> deviceLaunches; ///< Set if all accesses of so many launches were tested on the device.
    bool isSimulated = false;               ///< Oclgrind got to the end of the steps, in all work-groups or in some.
};

/// Runs the project under Oclgrind, to find races, divergent barriers and uninitialised values. Then runs it on the
/// device, with every access and every integer division tested.
CheckResult runTask(const CheckRequest& request, const TaskContext& context);
Json toJson(const CheckResult& result);

/// The sentences of all gaps.
std::string leftOutOf(const CheckResult& check);

/// "Checked on the device, in every work-item of…" and "Checked by Oclgrind…", as far as they apply.
std::vector<std::string> coverageSentencesOf(const CheckResult& check);

/// The verdict, then what was checked by which means, then the gaps. It starts with "Incomplete" if there are any.
std::string summaryOf(const CheckResult& check);

} // namespace kernlathe
