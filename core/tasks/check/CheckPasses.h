#pragma once

#include "core/runner/Simulator.h"
#include "core/tasks/check/Check.h"
#include "core/tasks/check/SimulatedCode.h"

namespace kernlathe {

/// Runs plans under Oclgrind and gathers what is certain. Where one of its reports may be its own mistake, a further
/// run decides, or the report becomes a doubt. All methods throw an Error if the caller stops them.
class CheckPasses {
public:
    /// `vocabulary` is that of the user's source.
    CheckPasses(Device simulator, Device like, const Vocabulary& vocabulary, RunOptions runOptions);

    /// Returns false if the launches took more than `seconds`, unless that is 0.
    bool examine(const Plan& plan, CheckOptions checkOptions, double seconds = 0);
    /// For a plan whose data is cut short, so that most other faults are not the kernels'.
    void examineRaces(const Plan& plan);

    void leaveOut(Gap gap);
    bool hasEnded() const;

    /// Fills in the faults, the gaps and their diagnostics.
    void conclude(CheckResult& check);

private:
    struct Pass {
        Heard heard;
        std::optional<Gap> failure; ///< Its sentence follows "because".
        bool isLate = false;
    };

    Pass listen(const Plan& plan, CheckOptions checkOptions, double seconds, bool racesOnly = false) const;
    std::optional<Gap> failureOf(const Report& report, const Heard& heard, const CheckOptions& checkOptions) const;
    void settleValues(std::vector<Fault>& faults, Plan plan, CheckOptions checkOptions, bool isLate);
    void findMissingFences(std::vector<Fault>& faults, Plan plan, CheckOptions checkOptions, bool racesOnly) const;
    void doubtWhatSamplingCauses(std::vector<Fault>& faults, Plan plan, const CheckOptions& checkOptions,
                                 bool racesOnly);
    void doubt(std::vector<Fault>& faults, const std::function<bool(const Fault&)>& isDoubtful, const std::string& why);

    Device m_simulator;
    Device m_like;
    Vocabulary m_vocabulary;
    RunOptions m_runOptions;
    std::vector<Fault> m_faults;
    std::vector<Fault> m_doubts;
    std::vector<Gap> m_gaps;
};

} // namespace kernlathe
