#pragma once

#include "core/tasks/run/Run.h"
#include "ui/session/Task.h"

#include <QTimer>

namespace kernlathe::ui {

class Session;

/// Decides which frame a run shows, and how far into it the run goes. While it plays, it asks for one frame after
/// another.
class Player : public QObject {
    Q_OBJECT

public:
    explicit Player(Session& session);

    /// Runs the current frame, and has the session announce its outputs and its timings.
    Task runTask();
    /// Plays from the current frame on and saves each one. The current frame stays.
    Task saveFramesTask(const std::string& data, const std::string& path, uint64_t count);

    /// Gives what the current frame starts from. Only a task may call the function.
    std::function<PlayState()> startOfFrame() const;

    void play();
    void pause();
    void step();
    void rewind();
    /// Without a launch, runs go to their end.
    void showAfterLaunch(std::optional<uint64_t> launch);
    void moveMouse(Mouse mouse);
    /// Forgets the project.
    void reset();

    bool isPlaying() const { return m_isPlaying; }
    /// Whether a frame is running or about to. While it plays, none is after a failure, until the next change.
    bool isUnderWay() const;
    /// Whether a frame can differ from the one before.
    bool canPlay() const { return m_canPlay; }
    bool usesMouse() const { return m_usesMouse; }
    uint64_t frame() const { return m_frame; }
    Mouse mouse() const { return m_mouse; }
    double rate() const { return m_rate; }
    /// Frames shown in the last second of playing.
    double achievedRate() const { return m_achievedRate; }
    std::optional<uint64_t> lastLaunch() const { return m_lastLaunch; }
    /// Those of the last run that went to its end.
    uint64_t launchCount() const { return m_launchCount; }

    /// Gives the project the current frame and the mouse.
    void applyTo(Project& project) const;

Q_SIGNALS:
    void changed();

private:
    /// Only the tasks touch it, on their own thread, so each starts where the one before has really ended.
    struct History {
        PlayState start;
        std::optional<PlayState> next; ///< Unset until the frame has run to its end.
    };

    static RunResult runUpTo(uint64_t frame, RunRequest request, History& history, const TaskContext& context);
    QString show(const RunResult& result);
    void noteProject();
    void scheduleNext();
    void announce();

    Session& m_session;
    std::shared_ptr<History> m_history = std::make_shared<History>();
    uint64_t m_frame = 0;
    bool m_isFrameDone = false;
    bool m_isPlaying = false;
    bool m_canPlay = false;
    bool m_usesMouse = false;
    double m_rate = 60;
    Mouse m_mouse;
    bool m_wasPressed = false; ///< Since the last frame began. A click between two frames must not be lost.
    std::optional<uint64_t> m_lastLaunch;
    uint64_t m_launchCount = 0;

    QTimer m_nextFrame;
    Stopwatch m_clock;
    double m_dueMs = 0; ///< When the frame under way was to start.
    Stopwatch m_counting;
    uint64_t m_counted = 0;
    double m_achievedRate = 0;
};

} // namespace kernlathe::ui
