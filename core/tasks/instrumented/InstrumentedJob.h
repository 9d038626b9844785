#pragma once

#include "core/model/Instrumented.h"
#include "core/tasks/Task.h"

namespace kernlathe {

/// One work-item of one launch.
struct WorkItem {
    Extent id;           ///< Its global id.
    uint64_t launch = 0; ///< Counted from 0 through all steps and repeats.
    uint64_t piece = 0;  ///< Of a split launch, each of whose pieces has ids of its own.

    bool operator==(const WorkItem&) const = default;
};

/// "work-item (3, 4)", with its piece if that is not the first.
std::string toString(const WorkItem& item);

/// What one run of an instrumented job is to find out.
struct Question {
    std::optional<WorkItem> recorded; ///< The run ends after its launch, unless lastLaunch is set.
    std::optional<uint64_t> lastLaunch;
    std::optional<Watch> watch;
    uint64_t wantedRead = UINT64_MAX; ///< See record::Header.
    uint64_t wantedWrite = UINT64_MAX;
    /// For a second run, in which the lowest work-item of each fault alone gives its details.
    bool refinesFaults = false;

    /// For a profile, of one of the program's kernels. See record::ProfileWord.
    struct Sampling {
        uint64_t pieces = 0;
        uint64_t countsEvery = 1;
        uint64_t firstSite = 0;
    };
    std::map<std::string, Sampling> samplings; ///< The record has the kernels' parts in this order.
};

/// A job whose program reports on itself. All of its functions throw an Error if the caller stops them.
class InstrumentedJob {
public:
    /// Throws an Error if nothing can be instrumented. Its sentence can follow "because".
    InstrumentedJob(Job plain, Instruments instruments, const Device& device, const TaskContext& context);

    const std::shared_ptr<const Instrumented>& program() const { return m_program; }
    /// As the user's project has it, apart from split steps that fit in one piece.
    const Plan& plan() const { return m_plain.plan; }

    /// The record holds the answer until the next run.
    const Report& run(const Question& question);
    const Report& lastRun() const { return m_lastRun; }
    uint64_t word(uint64_t index) const;
    /// The work-item that the record gives by the word with its linear id, and the word after that.
    WorkItem workItemAt(uint64_t index, std::optional<uint64_t> linearId = {}) const;
    const LaunchForm& formAt(uint64_t index) const;

    /// Runs the plain program as far as the last run went, and says how its results differ. Empty if they do not.
    /// Call it only after a run without faults, since the plain program would really make those accesses.
    std::string differenceFromPlain();

private:
    void addArguments(Launch& launch) const;
    void startProfile(uint64_t kernel, const Question::Sampling& sampling) const;
    std::string firstDifference(const std::vector<Expectation>& expectations) const;

    const Device& m_device;
    const TaskContext& m_context;
    Job m_plain;
    Job m_job;
    std::shared_ptr<const Instrumented> m_program;
    Data m_record;
    Report m_lastRun;
    bool m_hasBuiltPlain = false;
};

} // namespace kernlathe
