#pragma once

#include "ui/session/TaskQueue.h"

#include <QTimer>

namespace kernlathe::ui {

class Session;

/// Decides when the sources are read and the project is outlined or run, and passes on what comes of it.
class Scheduler : public QObject {
    Q_OBJECT

public:
    explicit Scheduler(Session& session);

    /// Starts a task that the user has asked for, once the open files are up to date and the devices are listed.
    void start(Task task);
    /// Starts a run. From then on, while Live is on, each change starts another.
    void run();
    /// For the Player. It uses the sources as they were at the last pause in the typing.
    void runNextFrame();
    void stop();
    /// Whether there is a task to stop.
    bool isBusy() const { return m_queue.isBusy() || !m_waiting.empty(); }

    bool isLiveOn() const;
    void setLiveOn(bool isOn);

    /// Follows an edit after a short pause in the typing.
    void noteEdit();
    /// Likewise has Clang read the sources again.
    void noteSourceEdit() { m_readSoon.start(); }
    /// Outlines the project now, or runs it if it is live.
    void followChange();

    /// Stops, and forgets the project.
    void reset();

    /// As Clang last read it; may be null.
    const std::shared_ptr<const Program>& program() const { return m_program; }
    /// Whether that was the text that the editors have now.
    bool isProgramCurrent() const;
    /// Whether the problems on show were found in the texts that the editors have now.
    bool areProblemsCurrent() const;

    /// While a task shows its result: the project as that task had it. Otherwise null.
    const Project* projectOfResult() const { return m_projectOfResult; }

    /// See TaskQueue::deliver.
    void deliver(std::function<void()> act) { m_queue.deliver(std::move(act)); }

Q_SIGNALS:
    /// The outline's report has the status and the diagnostics of the whole task.
    void outlined(const kernlathe::Outline& outline);
    void inputsRead(const kernlathe::ui::Arrays& inputs);
    void programRead(const kernlathe::Program& program);
    void diagnosed(const kernlathe::Diagnosis& diagnosis);
    /// What the task under way is doing, and for how long. It is sent again each second.
    void working(const QString& sentence);
    /// Comes before the task shows its own result. It is not sent for a task that was stopped.
    void taskEnded(const kernlathe::ui::Task& task, const kernlathe::Report& report, bool isByHand);
    /// The last results no longer belong to the project as it is.
    void resultsOutdated();

private:
    bool isLive() const { return m_hasRunByHand && isLiveOn(); }
    void startWaiting();
    void tellActivity();
    void submit(Task task);
    void enqueue(Task task);
    void readSources();
    void takeProgram(const std::shared_ptr<const Program>& program, const std::map<std::string, std::string>& unsaved);
    void takeOutcome(const TaskQueue::Outcome& outcome);
    void takeOutline(const TaskQueue::Outcome& outcome);
    void showResult(const Task& task, const Report& report);

    Session& m_session;
    QTimer m_followSoon;
    QTimer m_readSoon;
    QTimer m_eachSecond;
    QString m_activity;
    std::map<std::string, std::string> m_submittedTexts; ///< The unsaved sources of the last task.
    uint64_t m_outlinedRevision = 0;
    Stopwatch m_sinceOutline;
    std::vector<Task> m_waiting;                        ///< For the disk, or for the list of devices.
    std::optional<Sources> m_sources;                   ///< Of the last outline.
    std::map<std::string, std::string> m_problemsAreOf; ///< The unsaved texts that the problems were found in.
    std::shared_ptr<const Program> m_program;
    std::map<std::string, std::string> m_programIsOf; ///< The unsaved texts that it was read from.
    const Project* m_projectOfResult = nullptr;
    Stopwatch m_sinceAnswer;
    bool m_hasOutline = false;
    bool m_hasRunByHand = false;
    bool m_isByHand = false; ///< The user asked for the task under way, so its problems come to the front.
    TaskQueue m_queue;
    // Sources are read beside the queue, so that a long run does not hold up the editor's underlines.
    Runner m_reader;
    Background m_reading{*this};
};

} // namespace kernlathe::ui
