#pragma once

#include "core/offload/OpenCl.h"
#include "core/offload/Run.h"

#include <deque>

namespace kernlathe {

/// Commands that are under way. Waiting for them adds their times to the report, and tells that the run is alive.
class Backlog {
public:
    explicit Backlog(Run& run) : m_run(run) {}
    /// After a failure, nothing may still be moving into the caller's memory.
    ~Backlog();
    Backlog(const Backlog&) = delete;
    Backlog& operator=(const Backlog&) = delete;

    /// The span starts when the command was enqueued. Unless it is timed, it gets its true times from the event.
    void add(cl::Event event, std::optional<Span> span, bool isTimed = false);

    /// The act is done when the command that was added last has been waited for, and before its piece counts.
    void then(std::function<void()> act) { m_commands.back().act = std::move(act); }

    /// Counts a piece as finished once all commands so far are.
    void endPiece();

    bool isEmpty() const { return m_commands.empty(); }
    /// Waits until at most `left` are under way.
    void settle(size_t left = 0);
    void settleOldest() { settle(m_commands.size() - 1); }
    void settleAllButLastPiece();

private:
    struct Command {
        cl::Event event;
        std::optional<Span> span;
        bool isTimed = false;
        uint64_t endedPieces = 0;
        std::function<void()> act;
    };

    void takeTimes(const cl::Event& event, Span& span);

    Run& m_run;
    std::deque<Command> m_commands;
    std::optional<std::pair<cl_ulong, double>> m_origin; ///< One moment on the device's clock and on the report's.
};

/// One of the queues among which the pieces of a split launch take turns. While one piece is computed, the next is
/// uploaded and the last downloaded. Each lane has its own buffers, and its order alone keeps them safe.
struct Lane {
    size_t index = 0;
    const cl::CommandQueue& queue;
    Backlog& backlog;

    int queueNumber() const { return static_cast<int>(index) + 1; }
};

} // namespace kernlathe
