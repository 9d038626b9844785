#pragma once

#include "core/formats/DataWriter.h"
#include "core/runner/ProjectRunner.h"
#include "core/tasks/bench/Benchmark.h"
#include "core/tasks/check/Check.h"
#include "core/tasks/compare/Comparison.h"
#include "core/tasks/tune/Tuner.h"
#include "ui/session/Background.h"
#include "ui/session/Document.h"

namespace kernlathe::ui {

using Arrays = std::map<std::string, Array>;

/// Does all that waits for a driver, Clang or a large file on threads of its own, so that a long run holds up neither
/// the reading of the source nor the list of devices. Signals arrive on the owner's thread.
class Engine : public QObject {
    Q_OBJECT

public:
    enum class Task : uint8_t {
        Outline,
        Build,
        Run,
        Examine,
        Benchmark,
        Tune,
        ForgetTuning,
        Check,
        CheckAll,
        Export,
        Compare
    };

    struct Result {
        Task task = Task::Outline;
        Document::Snapshot from;
        std::optional<Project> adapted; ///< Unset if the program is not sound.
        Outline outline;
        Report report; ///< Its outputs are copies, which no later run touches.
        Diagnosis diagnosis;
        BenchmarkResult benchmark;
        TuneResult tuning;
        CheckResult check;
        CompareResult comparison;
    };

    explicit Engine(QObject* parent = nullptr);

    void listDevices();

    /// It replaces a task of its kind that is still waiting. All but Outline need a device.
    void start(Task task, Document::Snapshot snapshot, const std::optional<Device>& device);

    /// Has Clang read the sources, with their symbols.
    void read(Sources sources, const std::optional<Device>& device);

    /// The data stays as it is until it is written.
    void save(const Output& output);

    /// Ends the build or run that is under way, and drops those that wait.
    void stop();

    /// Whether a task other than Outline is under way or waiting.
    bool isBusy() const { return m_finished != m_started; }

Q_SIGNALS:
    void devicesListed(const kernlathe::DeviceList& list);
    void progressed(const QString& activity, bool replacesPreview);
    void triedChoice(const kernlathe::TuneResult& soFar);
    void finished(const kernlathe::ui::Engine::Result& result);
    void sourcesRead(const std::shared_ptr<const kernlathe::Program>& program,
                     const std::map<std::string, std::string>& unsaved);
    void saved(const QString& path, const kernlathe::Diagnostics& diagnostics);

private:
    Result perform(Task task, const Document::Snapshot& snapshot, const std::optional<Device>& device,
                   const std::stop_token& stop);
    Report work(Result& result, const Project& project, const Device& device, const RunOptions& runOptions);

    std::set<Task> m_stoppable; ///< The kinds that have been started, but for Outline.
    uint64_t m_started = 0;
    uint64_t m_finished = 0;
    Runner m_runner; ///< Of m_running alone.
    ProjectRunner m_projects{m_runner};
    Runner m_reader; ///< Of m_reading alone.
    Background m_running{*this};
    Background m_reading{*this};
    Background m_errands{*this};
};

} // namespace kernlathe::ui
