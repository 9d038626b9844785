#include "ui/document/Engine.h"

#include "core/compat/DeviceChoice.h"
#include "core/model/Files.h"
#include "core/model/Stopwatch.h"
#include "core/project/Adaptation.h"
#include "ui/Text.h"

#include <utility>

namespace kernlathe::ui {
namespace {

bool readsFile(const Project& project, const std::string& path)
{
    return std::ranges::any_of(project.root.membersOf("data"), [&](const Value& data) {
        return data.find("file") && canonicalPath(project.resolve(*data.find("file"))) == canonicalPath(path);
    });
}

} // namespace

Engine::Engine(QObject* parent) : QObject(parent), m_thread([this](const std::stop_token& quit) { serve(quit); }) {}

Engine::~Engine()
{
    // Files that wait to be written are still written.
    const std::scoped_lock lock(m_mutex);
    for (const Job& job : m_jobs)
        job.stop.request_stop();
    if (m_current)
        m_current->stop.request_stop();
}

void Engine::serve(const std::stop_token& quit)
{
    std::unique_lock lock(m_mutex);
    while (m_wake.wait(lock, quit, [this] { return !m_jobs.empty(); })) {
        const Job& job = m_current.emplace(std::move(m_jobs.front()));
        m_jobs.pop_front();
        lock.unlock();
        job.work(job.stop.get_token());
        lock.lock();
        m_current.reset();
    }
}

void Engine::enqueue(Job job)
{
    const std::scoped_lock lock(m_mutex);
    std::erase_if(m_jobs, [&](const Job& waiting) { return job.task && waiting.task == job.task; });
    m_jobs.push_back(std::move(job));
    m_wake.notify_one();
}

void Engine::deliver(std::function<void()> emitter)
{
    QMetaObject::invokeMethod(this, std::move(emitter), Qt::QueuedConnection);
}

void Engine::listDevices()
{
    enqueue({std::nullopt, [this](const std::stop_token& stop) {
                 try {
                     m_devices = m_runner.listDevices({.stop = stop});
                 } catch (const Error& error) {
                     m_devices = {{}, {error.diagnostic()}};
                 }
                 deliver([this, list = m_devices] { Q_EMIT devicesListed(list); });
             }});
}

void Engine::start(Task task, Document::Snapshot snapshot, int device)
{
    enqueue({task, [this, task, snapshot = std::move(snapshot), device](const std::stop_token& stop) {
                 deliver([this, result = perform(task, snapshot, device, stop)] { Q_EMIT finished(result); });
             }});
}

void Engine::save(const Output& output)
{
    enqueue({std::nullopt, [this, output](const std::stop_token&) {
                 Diagnostics diagnostics;
                 Warnings warnings;
                 try {
                     writeData({output}, warnings);
                 } catch (const Error& error) {
                     diagnostics.push_back(error.diagnostic());
                 }
                 for (const std::string& warning : warnings)
                     diagnostics.push_back({{}, Severity::Warning, warning});
                 deliver([this, path = toQt(output.path), diagnostics] { Q_EMIT saved(path, diagnostics); });
             }});
}

void Engine::stop()
{
    const std::scoped_lock lock(m_mutex);
    // A run that waits behind a slow driver or a large file is over at once, as far as the user is concerned.
    if (std::erase_if(m_jobs, [](const Job& job) { return job.task > Task::Read; }) > 0) {
        Result result{Task::Run};
        result.report.fail({Status::Cancelled, "stopped before it started."});
        deliver([this, result] { Q_EMIT finished(result); });
    }
    if (m_current && m_current->task > Task::Read)
        m_current->stop.request_stop();
}

Engine::Result Engine::perform(Task task, const Document::Snapshot& snapshot, int device, const std::stop_token& stop)
{
    Result result{task, snapshot};
    Stopwatch sinceShown;
    const Control control{.stop = stop, .progress = [&](const Progress& progress) {
                              if (progress.phase != Progress::Phase::Building && progress.launches > 0 &&
                                  sinceShown.ms() < 100)
                                  return;
                              sinceShown = {};
                              deliver([this, activity = toQt(toString(progress))] { Q_EMIT progressed(activity); });
                          }};
    try {
        OutlineRequest request{std::nullopt, task != Task::Read};
        if (task != Task::Read || !m_devices.devices.empty())
            request.device = chooseDevice(m_devices, std::to_string(std::max(device, 0)));
        request.infer = [&](Project& project, const Program& program) {
            Inference inference = adaptStep(project, program, snapshot.picture);
            result.adapted = project;
            return inference;
        };
        Project project = snapshot.project;
        result.outline = m_runner.outline(project, request, control);
        result.report = std::exchange(result.outline.report, {});
        if (task != Task::Read && request.device &&
            (result.report.status == Status::Ok || (task == Task::Build && result.adapted))) {
            const std::map<std::string, Array> files = std::move(result.report.inputs);
            result.report = task == Task::Run ? m_runner.run(project, *request.device, {{{}, true}}, control)
                                              : m_runner.build(project, *request.device, control);
            result.report.inputs.insert(files.begin(), files.end());
        }
        if (result.adapted && !snapshot.picture.empty() && !readsFile(project, snapshot.picture))
            result.report.diagnostics.push_back({{},
                                                 Severity::Warning,
                                                 tr("'%1' is not used: the kernel reads no data from a file.")
                                                     .arg(toQt(snapshot.picture))
                                                     .toStdString()});
        for (const auto& [name, array] : std::exchange(result.report.inputs, {})) {
            const auto known = m_inputs.find(name);
            const bool isSame = known != m_inputs.end() && known->second->array.memory == array.memory &&
                                known->second->array.shape == array.shape;
            result.inputs[name] = isSame ? known->second : pictureOf(array);
        }
        m_inputs = result.inputs;
        // The preview gets a copy, so that the next run can use the same pinned memory and never shows half done.
        for (const auto& [name, array] : std::exchange(result.report.outputs, {}))
            result.outputs[name] = pictureOf(copyOf(array));
    } catch (const Error& error) {
        result.report.fail(error);
    } catch (const std::exception& other) {
        result.report.fail({Status::Crashed, std::string("internal error: ") + other.what()});
    }
    return result;
}

} // namespace kernlathe::ui
