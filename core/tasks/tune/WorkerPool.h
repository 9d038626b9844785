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
///
/// In a large pool, the first worker takes no new choices. It builds the leading ones, so the finals need not wait for
/// that.
class WorkerPool {
public:
    /// `first` must outlive it, and is free for other work only while the pool is idle.
    WorkerPool(TrialRunner& first, const Device& device);
    ~WorkerPool();
    WorkerPool(const WorkerPool&) = delete;
    WorkerPool& operator=(const WorkerPool&) = delete;

    /// As many as the machine has cores and memory for.
    static uint64_t affordable(const Plan& plan, const Device& device);
    /// Starts further workers on the first device. A driver can take seconds for that, which the first worker need not
    /// wait for.
    void growTo(uint64_t workers, const RunOptions& options);
    /// Starts one worker on another device of the same model. The device must outlive the pool.
    void addDevice(const Device& device, const RunOptions& options);
    void waitUntilStarted();
    /// Why the pool does without some devices, as far as that has not been taken.
    Diagnostics takeLosses() { return std::exchange(m_losses, {}); }
    uint64_t size() const { return m_members.size(); }
    bool hasRehearser() const { return size() >= 4; }
    /// Enough choices to keep the workers busy for one round.
    size_t roundSize() const;
    /// No choice is waiting or under way.
    bool isIdle() const;

    /// Adds the choices, and gives the trials that one round has ended. It waits for half of the workers or, with no
    /// choices to add, for one that is busy. Once `isLate` says so, choices that are not started are dropped.
    /// `stopBuilding` ends all building of new choices for good. A worker whose host is cut off leaves the pool, and
    /// its choices wait again. If that is the first worker, the Error is thrown.
    std::vector<Trial> runRound(const std::vector<Choice>& choices, const std::vector<Trial>& soFar,
                                const RunOptions& options, const std::function<bool()>& isLate,
                                const std::stop_token& stopBuilding);

private:
    /// What a further worker needs of its own.
    struct Further {
        Runner runner;
        ProjectRunner projects{runner};
        std::optional<TrialRunner> trials; ///< It is made once the first has a reference.
    };

    struct Member {
        const Device* device = nullptr;
        TrialRunner* trials = nullptr;
        std::unique_ptr<Further> further;         ///< Null for the first.
        std::future<Report> start;                ///< Valid until it is known if the worker has got the device.
        std::future<std::vector<Candidate>> work; ///< Valid from its start until its choices are timed.

        bool isBusy() const;
    };

    void noteLoss(const Member& member, const std::string& why);
    void dropCutOff();
    void startWork(const std::vector<Trial>& soFar, const RunOptions& options, bool isLate);
    std::optional<Choice> takeChoice();
    std::vector<Candidate> build(Member& member, const RunOptions& options);
    size_t busy() const;
    void waitUntilFew(size_t few, const std::function<bool()>& isLate);

    TrialRunner& m_first;
    const Device& m_device;
    std::list<Member> m_members;
    mutable std::mutex m_mutex;
    std::deque<Choice> m_waiting;   ///< Under the mutex.
    std::deque<Choice> m_rehearsed; ///< The last ones.
    std::stop_source m_stop;
    Pause m_pause;
    Diagnostics m_losses;
};

Diagnostic warningOfLoss(const Device& device, const std::string& why);

} // namespace kernlathe
