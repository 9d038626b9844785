#include "ui/session/Scheduler.h"

#include "ui/session/BasicTasks.h"
#include "ui/session/Session.h"

#include <QScopedValueRollback>

namespace kernlathe::ui {

Scheduler::Scheduler(Session& session) : m_session(session)
{
    for (const auto& [timer, ms, act] : {std::tuple(&m_readSoon, 100, &Scheduler::readSources),
                                         std::tuple(&m_followSoon, 200, &Scheduler::followChange)}) {
        timer->setSingleShot(true);
        timer->setInterval(ms);
        connect(timer, &QTimer::timeout, this, act);
    }
    connect(&m_queue, &TaskQueue::finished, this, &Scheduler::takeOutcome);
    connect(&m_queue, &TaskQueue::progressed, this, [this](const QString& activity, bool replacesPreview) {
        if (!m_queue.isBusy())
            return;
        m_activity = activity;
        // While it plays, only a frame that takes long is worth a word.
        if (!m_session.player.isPlaying())
            tellActivity();
        if (replacesPreview)
            Q_EMIT resultsOutdated();
    });
    connect(&m_eachSecond, &QTimer::timeout, this, &Scheduler::tellActivity);
    m_eachSecond.setTimerType(Qt::PreciseTimer);
    connect(&session.devices, &Devices::listed, this, [this, hadDevices = false]() mutable {
        // A host that is listed later changes nothing for the chosen device.
        if (!std::exchange(hadDevices, m_session.devices.chosen().has_value()))
            m_waiting.empty() ? followChange() : startWaiting();
    });
}

void Scheduler::tellActivity()
{
    if (!m_queue.isBusy()) {
        m_eachSecond.stop();
        return;
    }
    const int seconds = static_cast<int>(m_sinceAnswer.ms() / 1000 + 0.1);
    const QString sentence = tr("Now %1…").arg(m_activity.isEmpty() ? tr("running") : m_activity) +
                             (seconds > 0 ? tr(" %1 s").arg(seconds) : QString());
    m_session.setStatus(sentence);
    Q_EMIT working(sentence);
}

bool Scheduler::isLiveOn() const
{
    return m_session.settings.value("live", true).toBool();
}

void Scheduler::setLiveOn(bool isOn)
{
    m_session.settings.set("live", isOn);
    followChange();
}

bool Scheduler::isProgramCurrent() const
{
    return !m_readSoon.isActive() && m_programIsOf == m_session.editors().unsaved();
}

bool Scheduler::areProblemsCurrent() const
{
    return m_problemsAreOf == m_session.editors().unsaved();
}

void Scheduler::noteEdit()
{
    m_followSoon.start();
    // A live run will replace the results in a moment, and marking them until then would only flicker.
    if (!isLive() && !m_session.player.isPlaying())
        Q_EMIT resultsOutdated();
}

void Scheduler::followChange()
{
    // A live run that has taken this long may never end, and the change may be the fix for that.
    constexpr double longestWaitMs = 3000;
    const bool isPlaying = m_session.player.isPlaying();
    if ((isPlaying || (isLive() && !m_isByHand)) && m_queue.isBusy() && m_sinceAnswer.ms() > longestWaitMs) {
        m_queue.stop();
    } else if (isPlaying && m_session.player.isUnderWay()) {
        m_submittedTexts = m_session.editors().unsaved();
        m_session.files.updateWatch();
        return;
    }
    // A task that waits for the disk will see this change too.
    const bool runs = (isLive() || isPlaying) && m_waiting.empty() && m_session.devices.chosenIndex() >= 0;
    submit(runs ? m_session.player.runTask() : Task{"outline"});
    m_session.files.updateWatch();
}

void Scheduler::run()
{
    m_hasRunByHand = true;
    start(m_session.player.runTask());
}

void Scheduler::runNextFrame()
{
    enqueue(m_session.player.runTask());
}

void Scheduler::start(Task task)
{
    if (!task.isRun)
        m_session.player.pause();
    m_isByHand = true;
    m_waiting.push_back(std::move(task));
    m_session.setStatus(m_session.devices.areListed() ? tr("Starting…") : tr("Looking for devices…"));
    if (m_session.devices.areListed())
        startWaiting();
    Q_EMIT m_session.stateChanged();
}

void Scheduler::startWaiting()
{
    m_session.disk.run([this] {
        // What runs must be what the window shows.
        m_session.files.catchUp();
        for (Task& task : std::exchange(m_waiting, {})) {
            const bool hasDevice = m_session.devices.chosenIndex() >= 0;
            m_session.setStatus(hasDevice ? tr("Starting…") : tr("There is no device to run on: see Problems."));
            submit(hasDevice ? std::move(task) : Task{"outline"});
        }
    });
}

void Scheduler::submit(Task task)
{
    m_followSoon.stop();
    m_submittedTexts = m_session.editors().unsaved();
    enqueue(std::move(task));
}

void Scheduler::enqueue(Task task)
{
    if (task.work && !m_queue.isBusy()) {
        m_sinceAnswer = {};
        m_activity.clear();
        m_eachSecond.start(1000);
    }
    Document::Snapshot snapshot = m_session.document.snapshot();
    snapshot.project.unsaved = m_submittedTexts;
    m_session.player.applyTo(snapshot.project);
    m_queue.add({std::move(task), std::move(snapshot), m_session.devices.chosenFirst(), m_isByHand});
    Q_EMIT m_session.stateChanged();
}

void Scheduler::stop()
{
    // A quick frame may end, since stopping it would end the worker and lose the build.
    constexpr double quickMs = 500;
    const bool isFrameQuick = m_session.player.isPlaying() && m_waiting.empty() && m_sinceAnswer.ms() < quickMs;
    m_session.player.pause();
    if (isFrameQuick)
        return;
    m_followSoon.stop();
    const bool waitedHere = !std::exchange(m_waiting, {}).empty();
    if (m_queue.stop() || waitedHere)
        m_session.setStatus(tr("Stopped."));
    m_isByHand = m_isByHand && isBusy();
    Q_EMIT m_session.stateChanged();
}

void Scheduler::reset()
{
    m_session.player.pause();
    stop();
    m_sources.reset();
    m_program.reset();
    m_hasOutline = m_hasRunByHand = false;
    Q_EMIT outlined({});
}

void Scheduler::readSources()
{
    if (!m_sources)
        return;
    Sources sources = *m_sources;
    sources.unsaved = m_session.editors().unsaved();
    sources.wantsSymbols = true;
    sources.binaries.clear();
    m_reading.post(
        [this, sources = std::move(sources), device = m_session.devices.chosen()](const std::stop_token& stop) {
            const std::shared_ptr<const Program> program = m_reader.read(sources, device, {.stop = stop});
            // A check's gaps may later point into any file that has a kernel.
            Diagnostics places = program->diagnostics;
            for (const Kernel& kernel : program->kernels)
                places.push_back({kernel.place});
            return [this, program, unsaved = sources.unsaved, paths = canonicalPathsOf(places)] {
                m_session.problems.learn(paths);
                takeProgram(program, unsaved);
            };
        },
        "read");
}

void Scheduler::takeProgram(const std::shared_ptr<const Program>& program,
                            const std::map<std::string, std::string>& unsaved)
{
    if (!m_sources || program->sources.files != m_sources->files)
        return;
    m_program = program;
    m_programIsOf = unsaved;
    m_session.files.updateWatch();
    if (unsaved != m_session.editors().unsaved())
        return;
    Q_EMIT programRead(*program);
    // If this very text has been outlined or run, those problems stay: they include Clang's.
    if (std::exchange(m_problemsAreOf, unsaved) != unsaved)
        m_session.problems.show(program->diagnostics);
    if (hasErrors(program->diagnostics))
        Q_EMIT resultsOutdated();
}

void Scheduler::takeOutcome(const TaskQueue::Outcome& outcome)
{
    const Task& task = outcome.entry.task;
    m_sinceAnswer = {};
    m_activity.clear();
    const bool isOfThisProject = m_session.document.isSameProject(outcome.entry.from);
    if (isOfThisProject && outcome.report.status == Status::Cancelled) {
        if (task.show)
            task.show(outcome.report);
        m_session.setStatus(tr("Stopped."));
        if (task.isRun)
            Q_EMIT resultsOutdated();
    } else if (isOfThisProject) {
        // From one frame to the next, only the values of some expressions change.
        const bool isKnown = m_session.player.isPlaying() && outcome.report.diagnostics.empty() &&
                             m_session.problems.all().empty() && outcome.entry.from.revision == m_outlinedRevision &&
                             m_sinceOutline.ms() < 250;
        if (!isKnown)
            takeOutline(outcome);
        const QScopedValueRollback shown(m_projectOfResult,
                                         outcome.adapted ? &*outcome.adapted : &outcome.entry.from.project);
        if (task.work)
            showResult(task, outcome.report);
    }
    m_isByHand = m_isByHand && isBusy();
    // A change that came while a frame was failing has not been tried yet.
    const Document::Snapshot& from = outcome.entry.from;
    if (m_session.player.isPlaying() && !m_session.player.isUnderWay() &&
        (from.project.unsaved != m_submittedTexts || from.revision != m_session.document.snapshot().revision))
        m_followSoon.start();
    Q_EMIT m_session.stateChanged();
}

void Scheduler::takeOutline(const TaskQueue::Outcome& outcome)
{
    const Report& report = outcome.report;
    const Document::Snapshot& from = outcome.entry.from;
    m_outlinedRevision = from.revision;
    m_sinceOutline = {};
    if (outcome.adapted)
        m_session.document.adopt(from, *outcome.adapted, outcome.outline.inference);
    const std::shared_ptr<const Program>& program = outcome.outline.program;
    // While the source has errors, the forms and the inputs stay as they were, if there are any.
    if (program && (!hasErrors(program->diagnostics) || !m_hasOutline)) {
        m_hasOutline = true;
        Outline outline = outcome.outline;
        outline.report = {report.status, report.diagnostics};
        Q_EMIT outlined(outline);
        if (!report.inputs.empty() && (!outcome.entry.task.isRun || !report.finished()))
            Q_EMIT inputsRead(report.inputs);
    }
    if (program && program->sources != m_sources) {
        m_sources = program->sources;
        readSources();
    }
    // Underlines for an older text would be in the wrong places.
    if (from.project.unsaved == m_session.editors().unsaved()) {
        m_problemsAreOf = from.project.unsaved;
        m_session.problems.learn(outcome.paths);
        m_session.problems.show(report.diagnostics);
    }
    Q_EMIT diagnosed(outcome.diagnosis);
}

void Scheduler::showResult(const Task& task, const Report& report)
{
    Q_EMIT taskEnded(task, report, m_isByHand);
    if (task.isRun)
        Q_EMIT resultsOutdated();
    if (hasErrors(report.diagnostics) && m_isByHand && task.needs != Task::Needs::Nothing)
        Q_EMIT m_session.problems.wanted();
    const QString status = task.show(report);
    m_session.setStatus(status.isEmpty() ? failureOf(report) : status);
}

} // namespace kernlathe::ui
