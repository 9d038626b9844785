#pragma once

#include "ui/session/Document.h"
#include "ui/session/Problems.h"
#include "ui/session/Task.h"

namespace kernlathe::ui {

using Arrays = std::map<std::string, Array>;

/// Lets the first call through, and then ten a second.
class Throttle {
public:
    bool passes(bool isUrgent = false);

private:
    std::optional<Stopwatch> m_sincePassed;
};

/// Runs tasks one after another on a thread of its own. Each starts by outlining the project, which completes its step
/// from the kernel's signature. Signals arrive on the GUI thread.
class TaskQueue : public QObject {
    Q_OBJECT

public:
    struct Entry {
        Task task; ///< Without `work`, the project is only outlined.
        Document::Snapshot from;
        std::vector<Device> devices; ///< The chosen one first. Only an outline can do without.
        bool isByHand = false;       ///< Only then is the driver asked about a source in which Clang finds errors.
    };

    struct Outcome {
        Entry entry;
        std::optional<Project> adapted; ///< Unset if the program has errors.
        Outline outline;
        Report report; ///< Its outputs are copies, which no later run touches.
        Diagnosis diagnosis;
        CanonicalPaths paths; ///< Of the report's diagnostics.
    };

    void add(Entry entry);

    /// Ends the task that is under way, and drops those that wait. Outlines go on. Returns whether any task waited.
    bool stop();

    /// Whether a task other than an outline is under way or waiting.
    bool isBusy() const { return m_finished != m_started; }

    /// Lets a task's callbacks do something on the GUI thread.
    void deliver(std::function<void()> act) { m_thread.deliver(std::move(act)); }

Q_SIGNALS:
    void progressed(const QString& activity, bool replacesPreview);
    void finished(const kernlathe::ui::TaskQueue::Outcome& outcome);

private:
    Outcome perform(const Entry& entry, const std::stop_token& stop);
    void outlineAndWork(Outcome& outcome, const TaskContext& context);

    std::set<std::string> m_names; ///< Of all tasks that have been added.
    uint64_t m_started = 0;
    uint64_t m_finished = 0;
    Runner m_runner;
    ProjectRunner m_projects{m_runner};
    Background m_thread{*this};
};

} // namespace kernlathe::ui
