#pragma once

#include "core/tasks/tune/TrialRunner.h"

#include <list>

namespace kernlathe {

/// Tries choices in rounds. First several workers, each with a front end of its own, build and verify them at the same
/// time. Then all are idle, while the choices are timed one by one where they were built.
class WorkerPool {
public:
    /// `first` must outlive it.
    WorkerPool(TrialRunner& first, const Device& device) : m_first(first), m_device(device) {}
    ~WorkerPool();
    WorkerPool(const WorkerPool&) = delete;
    WorkerPool& operator=(const WorkerPool&) = delete;

    /// As many as the machine has cores and memory for, once `first` has a reference. They start with their first
    /// round.
    static uint64_t affordable(const TrialRunner& first, const Device& device);
    void growTo(uint64_t workers);
    uint64_t size() const { return m_further.size() + 1; }
    /// Enough choices for one round to keep all workers busy.
    size_t roundSize() const { return m_further.empty() ? 1 : 3 * size(); }

    /// Gives the trials in the order of their choices. It starts no choice once `isLate` says so, and stops those under
    /// way on `stopBuilding`. Those that were not started have no trial.
    std::vector<Trial> tryAll(const std::vector<Choice>& choices, double fastestMs, const RunOptions& options,
                              const std::function<bool()>& isLate, const std::stop_token& stopBuilding);

private:
    struct Member {
        explicit Member(const TrialRunner& first) : trials(first, projects) {}

        Runner runner;
        ProjectRunner projects{runner};
        TrialRunner trials;
        std::optional<bool> hasDevice;
    };

    bool open(Member& member, const RunOptions& options) const;

    TrialRunner& m_first;
    const Device& m_device;
    std::list<Member> m_further;
};

} // namespace kernlathe
