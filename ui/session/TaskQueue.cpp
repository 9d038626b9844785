#include "ui/session/TaskQueue.h"

#include "core/base/Files.h"
#include "core/base/Stopwatch.h"
#include "core/formats/DataWriter.h"
#include "core/project/edit/Adaptation.h"
#include "core/tasks/build/Build.h"
#include "core/tasks/run/Run.h"
#include "ui/widgets/Text.h"

namespace kernlathe::ui {
namespace {

bool readsFile(const Project& project, const std::string& path)
{
    return std::ranges::any_of(project.root.membersOf(key::data), [&](const Value& data) {
        return data.find(key::file) && canonicalPath(project.resolve(*data.find(key::file))) == canonicalPath(path);
    });
}

/// Lets the first news through, and then ten a second.
class Throttle {
public:
    bool passes(bool isUrgent = false)
    {
        if (!isUrgent && m_sincePassed && m_sincePassed->ms() < 100)
            return false;
        m_sincePassed.emplace();
        return true;
    }

private:
    std::optional<Stopwatch> m_sincePassed;
};

} // namespace

Engine::Engine(QObject* parent) : QObject(parent) {}

void Engine::listDevices()
{
    m_errands.post([this](const std::stop_token& stop) {
        DeviceList list;
        try {
            list = Runner().listDevices({.stop = stop});
        } catch (const Error& error) {
            list.failures.push_back(error.diagnostic());
        }
        return [this, list] { Q_EMIT devicesListed(list); };
    });
}

void Engine::start(Task task, Document::Snapshot snapshot, const std::optional<Device>& device)
{
    const uint64_t number = task == Task::Outline ? 0 : ++m_started;
    if (number != 0)
        m_stoppable.insert(task);
    m_running.post(
        [=, this, snapshot = std::move(snapshot)](const std::stop_token& stop) {
            return [this, number, result = perform(task, snapshot, device, stop)] {
                m_finished = std::max(m_finished, number);
                Q_EMIT finished(result);
            };
        },
        static_cast<int>(task));
}

void Engine::read(Sources sources, const std::optional<Device>& device)
{
    sources.wantsSymbols = true;
    sources.binaries.clear();
    m_reading.post(
        [this, sources = std::move(sources), device](const std::stop_token& stop) {
            return [this, program = m_reader.read(sources, device, {.stop = stop}), unsaved = sources.unsaved] {
                Q_EMIT sourcesRead(program, unsaved);
            };
        },
        0);
}

void Engine::save(const Output& output)
{
    m_errands.post([this, output](const std::stop_token&) {
        Diagnostics diagnostics;
        try {
            diagnostics = writeOutputs({output});
        } catch (const Error& error) {
            diagnostics.push_back(error.diagnostic());
        }
        return [this, path = toQt(output.path), diagnostics] { Q_EMIT saved(path, diagnostics); };
    });
}

void Engine::stop()
{
    bool waited = false;
    for (const Task task : m_stoppable)
        waited = m_running.cancel(static_cast<int>(task)) || waited;
    // A run that waits behind a large file is over at once, as far as the user is concerned.
    if (waited) {
        Result result{Task::Run};
        result.report.fail({Status::Cancelled, "stopped before it started."});
        m_finished = m_started;
        Q_EMIT finished(result);
    }
}

Report Engine::work(Result& result, const Project& project, const Device& device, const RunOptions& runOptions)
{
    Throttle throttle;
    const TaskContext context{m_projects, runOptions, [&](const std::string& stage) {
                                  if (throttle.passes(!stage.starts_with("timing")))
                                      m_running.deliver([this, text = toQt(stage), task = result.task] {
                                          Q_EMIT progressed(text, task == Task::Compare);
                                      });
                              }};
    switch (result.task) {
    case Task::Build: return runTask(BuildRequest{project, device}, context).report;
    case Task::Benchmark: {
        result.benchmark = runTask(BenchmarkRequest{project, device}, context);
        Report& report = result.benchmark.report;
        report.inputs = report.outputs = report.expected = {};
        return report;
    }
    case Task::Tune:
    case Task::ForgetTuning: {
        const auto onTrial = [&](const TuneResult& soFar) {
            if (throttle.passes())
                m_running.deliver([this, soFar] { Q_EMIT triedChoice(soFar); });
        };
        result.tuning =
            runTask(TuneRequest{project, device, result.from.tuningSeconds, result.task == Task::ForgetTuning, onTrial},
                    context);
        return result.tuning.report;
    }
    case Task::Export: {
        ExportRequest request = result.from.exported;
        request.project = project;
        request.device = device;
        return runTask(request, context).report;
    }
    case Task::Check:
    case Task::CheckAll:
        result.check = runTask(CheckRequest{project, device, result.task == Task::CheckAll}, context);
        return result.check.report;
    case Task::Compare:
        result.comparison = runTask(CompareRequest{project, result.from.compared}, context);
        return result.comparison.report;
    default: return runTask(RunRequest{project, device, {.allWritten = true}}, context).report;
    }
}

Engine::Result Engine::perform(Task task, const Document::Snapshot& snapshot, const std::optional<Device>& device,
                               const std::stop_token& stop)
{
    Result result{task, snapshot};
    // A quick run shows only its result.
    Throttle throttle;
    throttle.passes();
    const RunOptions runOptions{
        .stop = stop, .progress = [&](const Progress& progress) {
            if (throttle.passes(progress.phase <= Progress::Phase::Building || progress.isFirstLaunch))
                m_running.deliver(
                    [this, task, text = toQt(toString(progress))] { Q_EMIT progressed(text, task == Task::Run); });
        }};
    Report& report = result.report;
    try {
        if (task == Task::Examine && device)
            m_runner.probe(*device, false, runOptions);
        const bool builds = device && task != Task::Outline && task != Task::Examine;
        Project project = snapshot.project;
        const auto adapt = [&](Project& adapted, const Program& program) {
            Inference inference = adaptStep(adapted, program, snapshot.picture, snapshot.writtenData);
            result.adapted = adapted;
            return inference;
        };
        if (project.root.find(key::program))
            result.outline = m_projects.outline(project, {device, builds && snapshot.isByHand, adapt}, runOptions);
        report = std::exchange(result.outline.report, {});
        if (builds && (report.status == Status::Ok || (task == Task::Build && result.adapted))) {
            const Arrays files = std::move(report.inputs);
            report = work(result, project, *device, runOptions);
            report.inputs.insert(files.begin(), files.end());
        }
        if (result.adapted && !snapshot.picture.empty() && !readsFile(project, snapshot.picture))
            report.diagnostics.push_back({{},
                                          Severity::Warning,
                                          tr("'%1' is not used: the kernel reads no data from a file.")
                                              .arg(toQt(snapshot.picture))
                                              .toStdString()});
        // The next run can then use the same pinned memory, and the preview never shows it half done.
        for (auto& [name, array] : report.outputs)
            array = copyOf(array);
        if (device)
            result.diagnosis = m_runner.diagnose(*device);
    } catch (const Error& error) {
        if (std::ranges::count(report.diagnostics, error.what(), &Diagnostic::message) == 0)
            report.fail(error);
    } catch (const std::exception& other) {
        report.fail({Status::Crashed, std::string("internal error: ") + other.what()});
    }
    return result;
}

} // namespace kernlathe::ui
