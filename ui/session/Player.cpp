#include "ui/session/Player.h"

#include "core/project/edit/Editing.h"
#include "ui/session/BasicTasks.h"
#include "ui/session/Session.h"
#include "ui/widgets/Text.h"

namespace kernlathe::ui {

Player::Player(Session& session) : m_session(session)
{
    m_nextFrame.setSingleShot(true);
    m_nextFrame.setTimerType(Qt::PreciseTimer);
    connect(&m_nextFrame, &QTimer::timeout, this, [this] {
        m_frame += std::exchange(m_isFrameDone, false) ? 1 : 0;
        m_session.scheduler.runNextFrame();
        m_wasPressed = false;
    });
    connect(&session.document, &Document::edited, this, &Player::noteProject);
    connect(&session.scheduler, &Scheduler::outlined, this,
            [this](const Outline& outline) { m_rate = outline.frameRate > 0 ? outline.frameRate : m_rate; });
}

void Player::noteProject()
{
    const Project& project = m_session.document.project();
    const auto uses = [&](const std::string& name) { return !isDeclared(project, name) && isMentioned(project, name); };
    m_usesMouse = uses("mouse");
    m_canPlay = project.root.find(key::play) || uses("frame") || uses("time") || m_frame > 0;
    Q_EMIT changed();
}

bool Player::isUnderWay() const
{
    return m_nextFrame.isActive() || m_session.scheduler.isBusy();
}

void Player::announce()
{
    Q_EMIT changed();
    Q_EMIT m_session.stateChanged();
}

void Player::applyTo(Project& project) const
{
    project.frame = m_frame;
    project.mouse = {m_mouse.x, m_mouse.y, m_mouse.isDown || m_wasPressed};
}

RunResult Player::runUpTo(uint64_t frame, RunRequest request, History& history, const TaskContext& context)
{
    const std::optional<uint64_t> lastLaunch = request.stopAfter;
    // Expectations are those of a plain run, which is frame 0.
    if (frame > 0)
        request.project.root.erase({key::expect});
    while (true) {
        if (history.start.frame < frame && history.next)
            history.start = std::move(*history.next);
        history.next.reset();
        const bool isWanted = history.start.frame >= frame;
        request.start = history.start;
        request.stopAfter = isWanted ? lastLaunch : std::nullopt;
        RunResult result = kernlathe::runTask(request, context);
        if (!result.report.finished())
            return result;
        if (!request.stopAfter)
            history.next = result.next;
        if (isWanted)
            return result;
    }
}

Task Player::runTask()
{
    RunRequest request;
    request.wanted.allOutputs = request.keepsCopies = true;
    request.wanted.allWritten = m_session.devices.fetchesAllData() || m_lastLaunch;
    request.stopAfter = m_lastLaunch;
    const auto result = std::make_shared<RunResult>();
    Task task{"run"};
    task.work = [request, result, history = m_history, frame = m_frame](
                    const Project& project, const std::vector<Device>& devices, const TaskContext& context) {
        RunRequest filled = request;
        filled.project = project;
        filled.device = devices.at(0);
        filled.wanted.allWritten = filled.wanted.allWritten || filled.device.host.empty();
        *result = runUpTo(frame, std::move(filled), *history, context);
        return std::exchange(result->report, {});
    };
    task.show = [this, result, history = m_history, frame = m_frame, isWhole = !m_lastLaunch](const Report& report) {
        result->report = report;
        const bool isCurrent = history == m_history && frame == m_frame;
        if (report.finished() && isWhole)
            m_launchCount = report.wholeLaunches;
        if (isCurrent)
            m_isFrameDone = report.finished();
        if (isCurrent && m_isFrameDone && m_isPlaying)
            scheduleNext();
        return show(*result);
    };
    task.isRun = task.isOneBuild = true;
    task.replacesPreview = !m_isPlaying;
    return task;
}

QString Player::show(const RunResult& result)
{
    const Report& report = result.report;
    // An edit has taken launches away, so there is no longer such a point in the run.
    if (m_lastLaunch && report.status == Status::BadInput && report.wholeLaunches > 0 &&
        m_lastLaunch >= report.wholeLaunches)
        QTimer::singleShot(0, this, [this] {
            if (m_lastLaunch)
                showAfterLaunch(std::nullopt);
        });
    if (!report.finished())
        return {};
    for (const auto& [name, found] : result.mismatches)
        m_session.debugger.offerFor(found.sentence, WriterOfElement{name, {found.first}});
    Q_EMIT m_session.outputsReady(report);
    Q_EMIT changed();
    if (m_lastLaunch)
        return tr("Stopped after launch %1, of kernel '%2'.")
            .arg(report.wholeLaunches - 1)
            .arg(toQt(report.lastKernel));
    Q_EMIT m_session.runTimed(report);
    return statusOfRun(report, m_session);
}

void Player::scheduleNext()
{
    // A frame that is late delays the others. They are not hurried or left out, so every frame is seen.
    m_dueMs = std::max(m_dueMs + 1000 / m_rate, m_clock.ms());
    m_nextFrame.start(static_cast<int>(std::max(m_dueMs - m_clock.ms(), 0.0)));
    ++m_counted;
    if (m_counting.ms() >= 1000) {
        m_achievedRate = static_cast<double>(std::exchange(m_counted, 0)) * 1000 / m_counting.ms();
        m_counting = {};
    }
}

Task Player::saveFramesTask(const std::string& data, const std::string& path, uint64_t count)
{
    Task task{"saveFrames"};
    task.work = [data, path, count, history = m_history](const Project& project, const std::vector<Device>& devices,
                                                         const TaskContext& context) {
        RunRequest request;
        request.project = project;
        request.device = devices.at(0);
        request.start = history->start;
        request.frames = count;
        request.saveFrames[data] = path;
        request.project.root.erase({key::expect});
        return kernlathe::runTask(request, {context.projects, context.quietOptions(), context.onStage}).report;
    };
    task.show = [path, first = m_frame, count](const Report& report) {
        return report.status != Status::Ok
                   ? QString()
                   : tr("Saved the frames from %1 to %2")
                         .arg(toQt(numberedPath(path, first)), nameOfFile(numberedPath(path, first + count - 1)));
    };
    return task;
}

std::function<PlayState()> Player::startOfFrame() const
{
    return [history = m_history] { return history->start; };
}

void Player::play()
{
    m_isPlaying = true;
    m_lastLaunch.reset();
    m_dueMs = m_clock.ms();
    m_counting = {};
    m_counted = 0;
    m_achievedRate = 0;
    m_frame += std::exchange(m_isFrameDone, false) ? 1 : 0;
    m_session.scheduler.run();
    announce();
}

void Player::pause()
{
    m_nextFrame.stop();
    if (std::exchange(m_isPlaying, false))
        announce();
}

void Player::step()
{
    pause();
    // A frame that has failed, or has never run, comes first.
    if (std::exchange(m_isFrameDone, false) || m_session.scheduler.isBusy())
        ++m_frame;
    m_session.scheduler.run();
    announce();
}

void Player::rewind()
{
    m_nextFrame.stop();
    m_history = std::make_shared<History>();
    m_frame = 0;
    m_isFrameDone = false;
    m_session.scheduler.run();
    announce();
}

void Player::showAfterLaunch(std::optional<uint64_t> launch)
{
    pause();
    m_lastLaunch = launch;
    m_session.scheduler.run();
    announce();
}

void Player::moveMouse(Mouse mouse)
{
    if (!m_usesMouse || std::exchange(m_mouse, mouse) == mouse)
        return;
    m_wasPressed = m_isPlaying && (m_wasPressed || mouse.isDown);
    if (!m_isPlaying)
        m_session.scheduler.followChange();
}

void Player::reset()
{
    pause();
    m_history = std::make_shared<History>();
    m_frame = m_launchCount = 0;
    m_isFrameDone = m_wasPressed = false;
    m_mouse = {};
    m_lastLaunch.reset();
    announce();
}

} // namespace kernlathe::ui
