#pragma once

#include "core/base/Pause.h"
#include "core/tasks/tune/TrialRunner.h"

#include <deque>
#include <future>
#include <list>

namespace kernlathe {

/// Tries choices in rounds. First several workers, each with a front end of its own, build and verify them at the same
/// time. Then the choices are timed one by one where they were built. A worker that takes much longer than the others
/// is suspended meanwhile, and its choices are timed in a later round.
class WorkerPool {
public:
    /// `first` must outlive it, and is free for other work only while the pool is idle.
    WorkerPool(TrialRunner& first, const Device& device);
    ~WorkerPool();
    WorkerPool(const WorkerPool&) = delete;
    WorkerPool& operator=(const WorkerPool&) = delete;

    /// As many as the machine has cores and memory for, once `first` has a reference. They start with their first
    /// round.
    static uint64_t affordable(const TrialRunner& first, const Device& device);
    void growTo(uint64_t workers);
    uint64_t size() const { return m_members.size(); }
    /// Enough choices to keep the workers busy for one round.
    size_t roundSize() const;
    /// No choice is waiting or under way.
    bool isIdle() const;

    /// Adds the choices, and gives the trials that one round has ended. It waits for half of the workers or, with no
    /// choices to add, for one that is busy. Once `isLate` says so, choices that are not started are dropped.
    /// `stopBuilding` ends all building for good.
    std::vector<Trial> runRound(const std::vector<Choice>& choices, double fastestMs, const RunOptions& options,
                                const std::function<bool()>& isLate, const std::stop_token& stopBuilding);

private:
    /// What a further worker needs of its own.
    struct Further {
        explicit Further(const TrialRunner& first) : trials(first, projects) {}

        Runner runner;
        ProjectRunner projects{runner};
        TrialRunner trials;
    };

    struct Member {
        TrialRunner* trials = nullptr;
        std::unique_ptr<Further> further; ///< Null for the first.
        std::optional<bool> hasDevice;
        std::future<std::vector<Candidate>> work; ///< Valid from its start until its choices are timed.

        bool isBusy() const;
    };

    bool open(Member& member, const RunOptions& options) const;
    std::optional<Choice> takeChoice();
    std::vector<Candidate> build(Member& member, const RunOptions& options);
    size_t busy() const;
    void waitUntilFew(size_t few, const std::function<bool()>& isLate);

    TrialRunner& m_first;
    const Device& m_device;
    std::list<Member> m_members;
    mutable std::mutex m_mutex;
    std::deque<Choice> m_waiting; ///< Under the mutex.
    std::stop_source m_stop;
    Pause m_pause;
};

} // namespace kernlathe
