#include "ui/session/TaskQueue.h"

#include "core/base/Files.h"
#include "core/project/edit/Adaptation.h"
#include "ui/widgets/Text.h"

namespace kernlathe::ui {
namespace {

bool readsFile(const Project& project, const std::string& path)
{
    return std::ranges::any_of(project.root.membersOf(key::data), [&](const Value& data) {
        return data.find(key::file) && canonicalPath(project.resolve(*data.find(key::file))) == canonicalPath(path);
    });
}

} // namespace

bool Throttle::passes(bool isUrgent)
{
    if (!isUrgent && m_sincePassed && m_sincePassed->ms() < 100)
        return false;
    m_sincePassed.emplace();
    return true;
}

void TaskQueue::add(Entry entry)
{
    const uint64_t number = entry.task.work ? ++m_started : 0;
    const std::string name = entry.task.name;
    if (number != 0)
        m_names.insert(name);
    m_thread.post(
        [this, number, entry = std::move(entry)](const std::stop_token& stop) {
            return [this, number, outcome = perform(entry, stop)] {
                m_finished = std::max(m_finished, number);
                Q_EMIT finished(outcome);
            };
        },
        name);
}

bool TaskQueue::stop()
{
    bool waited = false;
    for (const std::string& name : m_names)
        waited = m_thread.cancel(name) || waited;
    // A dropped task never finishes, so it is counted here.
    if (waited)
        m_finished = m_started;
    return waited;
}

void TaskQueue::outlineAndWork(Outcome& outcome, const TaskContext& context)
{
    const auto& [task, from, devices, isByHand] = outcome.entry;
    const std::optional<Device> device = devices.empty() ? std::nullopt : std::optional(devices[0]);
    const bool builds = task.work && task.needs != Task::Needs::Nothing;
    Project project = from.project;
    const auto adapt = [&outcome](Project& adapted, const Program& program) {
        Inference inference = adaptStep(adapted, program, outcome.entry.from.picture, outcome.entry.from.writtenData);
        outcome.adapted = adapted;
        return inference;
    };
    if (project.root.find(key::program))
        outcome.outline = m_projects.outline(project, {device, builds && isByHand, adapt, true}, context.options);
    Report& report = outcome.report = std::exchange(outcome.outline.report, {});

    if (builds && (report.status == Status::Ok || (task.needs == Task::Needs::Program && outcome.adapted))) {
        const Arrays files = std::move(report.inputs);
        report = task.work(project, devices, context);
        if (!task.isRun)
            report.inputs = report.outputs = report.expected = {};
        report.inputs.insert(files.begin(), files.end());
    } else if (task.work && !builds) {
        // The project's own problems stay on show, but do not fail a task that does not use it.
        const Report own = task.work(project, devices, context);
        report.status = own.status;
        merge(report.diagnostics, own.diagnostics);
    }
    if (outcome.adapted && !from.picture.empty() && !readsFile(project, from.picture))
        report.diagnostics.push_back(
            {{},
             Severity::Warning,
             tr("'%1' is not used: the kernel reads no data from a file.").arg(toQt(from.picture)).toStdString()});

    if (device)
        outcome.diagnosis = m_runner.diagnose(*device);
}

TaskQueue::Outcome TaskQueue::perform(const Entry& entry, const std::stop_token& stop)
{
    Throttle throttle;
    throttle.passes(); // A run of less than a tenth of a second shows only its result.
    const auto tell = [&](const std::string& activity, bool isUrgent) {
        if (throttle.passes(isUrgent))
            deliver([this, text = toQt(activity), replaces = entry.task.replacesPreview] {
                Q_EMIT progressed(text, replaces);
            });
    };
    const auto onProgress = [&](const Progress& progress) {
        tell(toString(progress), progress.phase <= Progress::Phase::Building || progress.isFirstLaunch);
    };
    const auto onStage = [&](const std::string& stage) { tell(stage, !stage.starts_with("timing")); };

    Outcome outcome{entry};
    Report& report = outcome.report;
    try {
        outlineAndWork(outcome, {m_projects, {.stop = stop, .progress = onProgress}, onStage});
    } catch (const Error& error) {
        if (std::ranges::count(report.diagnostics, error.what(), &Diagnostic::message) == 0)
            report.fail(error);
    } catch (const std::exception& other) {
        report.fail({Status::Crashed, std::string("internal error: ") + other.what()});
    }
    outcome.paths = canonicalPathsOf(report.diagnostics);
    return outcome;
}

} // namespace kernlathe::ui
