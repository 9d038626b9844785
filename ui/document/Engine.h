#pragma once

#include "core/runner/Runner.h"
#include "ui/document/Document.h"
#include "ui/preview/Picture.h"

#include <condition_variable>
#include <deque>
#include <thread>

namespace kernlathe::ui {

/// Does all that waits for a driver, Clang or a large file on a thread of its own. Signals arrive on the owner's
/// thread.
class Engine : public QObject {
    Q_OBJECT

public:
    enum class Task : uint8_t { Read, Build, Run };

    struct Result {
        Task task = Task::Read;
        Document::Snapshot from;
        std::optional<Project> adapted; ///< Unset if the program is not sound.
        Outline outline;
        Report report;
        Pictures inputs;
        Pictures outputs;
    };

    explicit Engine(QObject* parent = nullptr);
    ~Engine() override;

    void listDevices();
    /// It replaces a task of its kind that is still waiting. `device` is an index into the last list.
    void start(Task task, Document::Snapshot snapshot, int device);
    /// The data stays as it is until it is written.
    void save(const Output& output);
    /// Ends the build or run that is under way, and drops those that wait.
    void stop();

Q_SIGNALS:
    void devicesListed(const kernlathe::DeviceList& list);
    void progressed(const QString& activity);
    void finished(const kernlathe::ui::Engine::Result& result);
    void saved(const QString& path, const kernlathe::Diagnostics& diagnostics);

private:
    struct Job {
        std::optional<Task> task;
        std::function<void(const std::stop_token&)> work;
        std::stop_source stop;
    };

    void enqueue(Job job);
    void serve(const std::stop_token& quit);
    Result perform(Task task, const Document::Snapshot& snapshot, int device, const std::stop_token& stop);
    void deliver(std::function<void()> emitter);

    // Used by the thread alone.
    Runner m_runner;
    DeviceList m_devices;
    Pictures m_inputs;

    std::mutex m_mutex;
    std::condition_variable_any m_wake;
    std::deque<Job> m_jobs;
    std::optional<Job> m_current;
    std::jthread m_thread;
};

} // namespace kernlathe::ui
