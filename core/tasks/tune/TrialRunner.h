#pragma once

#include "core/tasks/ReferenceOutputs.h"
#include "core/tasks/Repetition.h"
#include "core/tasks/tune/Trial.h"

#include <atomic>

namespace kernlathe {

/// A choice that has been built and verified, and can be timed if its trial is right.
struct Candidate {
    Trial trial;
    Job timed;
    Report report; ///< Of its planning, or of its last run that was verified.
};

/// Builds, verifies and times choices in one worker.
class TrialRunner {
public:
    /// The arguments must outlive it.
    TrialRunner(const Project& project, const Device& device, const TuningTerms& terms, ProjectRunner& projects);
    /// One for another worker or device, that holds choices against the same outputs.
    TrialRunner(const TrialRunner& first, const Device& device, ProjectRunner& projects);

    /// The outputs of the first choice that is right become the reference for all others. That choice runs twice.
    bool hasReference() const { return m_reference.hasReference(); }
    /// Rewrites must give the very bits that the choice gives without them. This has those of the first choice kept.
    void expectRewrites() { m_keepsFirstBits = true; }
    double longestRunMs() const { return m_longestRunMs; }
    /// What prepare() has taken on average. Any thread may ask.
    double secondsToPrepare() const { return m_secondsToPrepare; }

    /// Set once the device's host has been cut off. All trials fail from then on, and those failures mean nothing.
    const std::optional<DriverError>& cutOff() const { return m_cutOff; }

    // These three never throw an Error. They fail the trial instead, and pass over one that has failed.

    Candidate prepare(const Choice& choice, RunOptions options);
    /// Afterwards, a run builds and allocates nothing.
    void warmUp(Candidate& candidate, const RunOptions& options);
    /// Gives the trial its time. It gets fewer runs the further it is behind `fastestMs`.
    void screen(Candidate& candidate, double fastestMs, const RunOptions& options);

    /// Throws an Error if the run fails.
    double timeOnce(const Candidate& candidate, const RunOptions& options);

private:
    Report execute(const Job& job, const RunOptions& options);
    void verify(const Job& job, Report& report, const RunOptions& options);
    void keepBits(const Job& job);
    void provideBits(const Choice& choice, Report& report, RunOptions options);

    const Project& m_project;
    const Device& m_device;
    const TuningTerms& m_terms;
    ProjectRunner& m_projects;
    ReferenceOutputs m_reference;
    Rotation::Copies m_copies;
    uint64_t m_sets = 1;
    bool m_keepsFirstBits = false;
    Choice m_bitsChoice; ///< The one without rewrites whose outputs m_bits are.
    std::vector<Expectation> m_bits;
    double m_longestRunMs = 0;
    double m_preparingMs = 0;
    int m_prepared = 0;
    std::atomic<double> m_secondsToPrepare = 0;
    Choice m_lastRun;
    std::optional<DriverError> m_cutOff;
};

} // namespace kernlathe
