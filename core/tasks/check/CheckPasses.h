#pragma once

#include "core/runner/Simulator.h"
#include "core/tasks/check/Check.h"
#include "core/tasks/check/SimulatedCode.h"

namespace kernlathe {

/// Runs plans under Oclgrind and gathers the faults that are certain. Where a report may be Oclgrind's own mistake, a
/// further run decides, or the report is demoted to a warning. All methods throw an Error if the caller stops them.
class CheckPasses {
public:
    /// `target` is the device that the project is meant for, and `features` are those of the user's source.
    CheckPasses(Device simulator, Device target, const SourceFeatures& features, RunOptions runOptions);

    /// Returns false if the launches took more than `seconds`, unless that is 0.
    bool findFaults(const Plan& plan, CheckOptions checkOptions, double seconds = 0);
    /// Looks only for races. It is for a plan whose data is cut short, which causes other faults by itself.
    void findRaces(const Plan& plan);

    void addGap(Gap gap);
    bool hasEnded() const;

    /// Fills in the faults, the gaps and the warnings.
    void fillIn(CheckResult& check);

private:
    struct Pass {
        SimulatorFindings findings;
        std::optional<Gap> failure; ///< Its sentence is worded to follow "because".
        bool ranOutOfTime = false;
    };

    Pass runPass(const Plan& plan, CheckOptions checkOptions, double seconds, bool racesOnly = false) const;
    std::optional<Gap> failureOf(const Report& report, const SimulatorFindings& findings,
                                 const CheckOptions& checkOptions) const;
    void recheckUninitialised(std::vector<Fault>& faults, Plan plan, CheckOptions checkOptions, bool ranOutOfTime);
    void findMissingFences(std::vector<Fault>& faults, Plan plan, CheckOptions checkOptions, bool racesOnly) const;
    void demoteFaultsOfSampling(std::vector<Fault>& faults, Plan plan, const CheckOptions& checkOptions,
                                bool racesOnly);
    void demoteToWarnings(std::vector<Fault>& faults, const std::function<bool(const Fault&)>& isDoubtful,
                          const std::string& why);

    Device m_simulator;
    Device m_target;
    SourceFeatures m_features;
    RunOptions m_runOptions;
    std::vector<Fault> m_faults;
    std::vector<Fault> m_doubts;
    std::vector<Gap> m_gaps;
};

} // namespace kernlathe
