#include "core/tasks/batch/Batch.h"

#include "core/base/FileWriter.h"
#include "core/base/Files.h"
#include "core/base/Fingerprint.h"
#include "core/base/Refuse.h"
#include "core/compat/Recovery.h"
#include "core/platform/System.h"
#include "core/runner/TuningCache.h"
#include "core/tasks/ReportJson.h"
#include "core/tasks/batch/Journal.h"

#include <algorithm>
#include <thread>
#include <utility>

namespace kernlathe {
namespace {

Project projectFor(Project project, const BatchItem& item)
{
    for (const auto& [data, path] : item.inputs)
        replaceContents(project, data, path);
    return project;
}

void checkNothingIsReplaced(const std::vector<BatchItem>& items, OutputCheck check)
{
    for (const BatchItem& item : items) {
        for (const auto& [data, path] : item.inputs)
            check.addInput(path, fmt::format("a file for '{}'", data));
    }
    for (const BatchItem& item : items) {
        for (const auto& [data, path] : item.outputs)
            check.addOutput(path);
    }
}

class BatchRunner {
public:
    BatchRunner(const BatchRequest& request, const TaskContext& context)
        : m_project(request.project), m_device(request.device), m_request(request), m_runner(context.runner()),
          m_runOptions(context.quietOptions())
    {
        m_result.report.device = m_device.name;
        m_result.files = request.items.size();
    }

    BatchResult run()
    {
        const Stopwatch watch;
        reporting(m_result.report, [&] {
            prepare();
            runAll();
        });
        if (m_runOptions.stop.stop_requested())
            m_result.report.status = Status::Cancelled;
        std::ranges::sort(m_result.failures, {}, &BatchResult::Failure::file);
        m_result.totalMs = watch.ms();
        m_result.metExpectations = metExpectations(m_project, m_result.report.status);
        return std::move(m_result);
    }

private:
    void prepare()
    {
        const BatchItem& first = m_request.items.at(0);
        Project sample = projectFor(m_project, first);
        for (const auto& [data, path] : first.outputs)
            dataNamed(sample, data);
        const Outline outline = ProjectRunner(m_runner).outline(sample, {m_device}, m_runOptions);
        checkNothingIsReplaced(m_request.items, outputCheckOf(sample, outline.program.get()));
        FileWriter folders(Durability::Result);
        for (const auto& [data, path] : first.outputs)
            folders.makeFolder(folderOf(path));
        folders.commit();

        m_terms = batchTermsOf(sample, first, outline.program.get(), m_device, m_runOptions.switches);
        m_recoveries = m_recoveriesAtStart = recoveriesIn(m_runner.diagnose(m_device).decisions);
        m_journal.emplace(first, m_request.ending, m_request.resumes);
        writeJournal([&] { m_journal->start(); });
    }

    void writeJournal(const std::function<void()>& write)
    {
        try {
            write();
        } catch (const Error& error) {
            if (!std::exchange(m_hasJournalFailed, true))
                m_result.report.diagnostics.push_back(
                    {{}, Severity::Warning, fmt::format("{} So --resume will do some files again.", error.what())});
        }
    }

    std::string winners() const
    {
        return fingerprintOf(m_runOptions.choice ? toString(*m_runOptions.choice) : winnersStamp(m_device));
    }

    bool isDone(const BatchItem& item, ProjectRunner& projects)
    {
        const std::optional<Journal::Tuning> earlier = m_journal->find(item, m_terms + m_recoveriesAtStart);
        if (!earlier || earlier->winners == winners())
            return earlier.has_value();
        // The tuner has found something since. Only planning shows whether it applies to data of this size.
        Report ignored;
        Choice tuned;
        reporting(ignored, [&] {
            tuned = projects.plan(projectFor(m_project, item), m_device, {}, ignored, m_runOptions).tuned;
        });
        return ignored.status == Status::Ok && fingerprintOf(toString(tuned)) == earlier->choice;
    }

    ProjectRunner ownProjects()
    {
        ProjectRunner projects(m_runner);
        projects.readsFilesFirst = true;
        return projects;
    }

    void runAll()
    {
        ProjectRunner projects = ownProjects();
        // The first file that works shows how much memory each takes.
        bool hasMore = true;
        while (hasMore && m_itemBytes == 0)
            hasMore = runNext(projects);
        std::vector<std::jthread> others;
        for (uint64_t thread = threadCount(); hasMore && thread > 1; --thread)
            others.emplace_back([this] {
                ProjectRunner own = ownProjects();
                while (runNext(own)) {
                }
            });
        while (runNext(projects)) {
        }
    }

    uint64_t threadCount() const
    {
        // One each to decode, compute and encode; more where there are cores, within 1 GiB of data.
        const uint64_t each = std::max<uint64_t>(m_itemBytes, 1);
        const uint64_t wanted =
            std::max<uint64_t>(std::min<uint64_t>(std::thread::hardware_concurrency() + 1, limits::GiB / each), 3);
        return std::min<uint64_t>(m_request.threads != 0 ? m_request.threads
                                                         : std::min(wanted, physicalMemory().count / 4 / each),
                                  m_request.items.size());
    }

    /// Returns false if there was nothing to do.
    bool runNext(ProjectRunner& projects)
    {
        const size_t index = m_next++;
        if (index >= m_request.items.size() || m_runOptions.stop.stop_requested())
            return false;
        const BatchItem& item = m_request.items[index];
        if (isDone(item, projects)) {
            const std::scoped_lock lock(m_mutex);
            ++m_result.resumed;
            return true;
        }
        const std::string stamps = Journal::stampsOf(item.inputs);
        Journal::Tuning tuning{winners()};
        std::optional<std::string> recoveries;
        Report report;
        try {
            if (!item.problem.empty())
                refuse({}, "{}", item.problem);
            for (const auto& [data, path] : item.inputs)
                checkIsData(path);
            report = projects.run(projectFor(m_project, item), m_device, {}, m_runOptions, item.outputs);
            tuning.choice = fingerprintOf(toString(report.tuned));
            if (!report.overcome.empty())
                recoveries = recoveriesIn(m_runner.diagnose(m_device).decisions);
        } catch (const Error& error) {
            report.fail(error);
        } catch (const std::exception& other) {
            report.fail({Status::Crashed, fmt::format("internal error: {}", other.what())});
        }
        if (report.status == Status::Cancelled)
            return true;
        const std::scoped_lock lock(m_mutex);
        m_recoveries = recoveries.value_or(m_recoveries);
        if (report.status == Status::Ok)
            writeJournal([&] { m_journal->add(item, m_terms + m_recoveries, stamps, tuning); });
        addToResult(item, report);
        return true;
    }

    void addToResult(const BatchItem& item, const Report& report)
    {
        Report& whole = m_result.report;
        whole.use(report.workarounds);
        whole.tuned = !report.tuned.isEmpty() ? report.tuned : whole.tuned;
        whole.printed +=
            report.printed.substr(0, limits::printedBytes - std::min(whole.printed.size(), limits::printedBytes));
        Diagnostics news = newDiagnosticsIn(report, item);
        if (report.status == Status::Ok) {
            ++m_result.done;
            m_itemBytes = 1;
            for (const auto* arrays : {&report.inputs, &report.outputs}) {
                for (const auto& [name, array] : *arrays)
                    m_itemBytes += array.shape.bytes();
            }
        } else {
            m_result.failures.push_back({item.file, report.status, symptomOf(report)});
            whole.status = std::max(whole.status, report.status);
        }
        if (const std::string why = reasonToEnd(report.status);
            !why.empty() && m_next.exchange(pastAllItems) < m_request.items.size())
            news.push_back({{}, Severity::Error, fmt::format("the batch ends early, since {}.", why)});
        append(whole.diagnostics, news);
        m_request.onItem(m_result);
    }

    /// Each hang can harm the system, so a device that keeps failing gets no more work.
    std::string reasonToEnd(Status status)
    {
        if (status != Status::BadInput)
            m_deviceFailures = status > Status::BuildFailed ? m_deviceFailures + 1 : 0;
        if (status == Status::BuildFailed && m_result.done == 0)
            return "the program does not build";
        return m_deviceFailures >= 3 ? "the device failed on three files in a row" : "";
    }

    /// Errors name their file. A warning that every file would bring is given once.
    Diagnostics newDiagnosticsIn(const Report& report, const BatchItem& item)
    {
        Diagnostics news;
        for (Diagnostic each : report.diagnostics) {
            std::string general = each.message;
            for (const auto& [data, path] : item.outputs) {
                if (const size_t at = general.find(path); at != std::string::npos)
                    general.erase(at, path.size());
            }
            if (each.severity != Severity::Error && !m_said.insert(general).second)
                continue;
            if (each.severity == Severity::Error && report.status != Status::BuildFailed &&
                each.message.find(item.file) == std::string::npos)
                each.message = fmt::format("with '{}': {}", item.file, each.message);
            news.push_back(std::move(each));
        }
        return news;
    }

    /// An index beyond all items, which ends every thread.
    static constexpr size_t pastAllItems = SIZE_MAX / 2;

    const Project& m_project;
    const Device& m_device;
    const BatchRequest& m_request;
    Runner& m_runner;
    RunOptions m_runOptions;
    std::optional<Journal> m_journal;
    std::string m_terms;
    std::string m_recoveriesAtStart;
    std::atomic<size_t> m_next = 0;

    std::mutex m_mutex; ///< Guards what follows, and writing to the journal.
    BatchResult m_result;
    std::set<std::string> m_said;
    std::string m_recoveries;
    bool m_hasJournalFailed = false;
    uint64_t m_itemBytes = 0;
    int m_deviceFailures = 0;
};

} // namespace

BatchResult runTask(const BatchRequest& request, const TaskContext& context)
{
    return BatchRunner(request, context).run();
}

Json toJson(const BatchResult& result)
{
    Json json{{"files", result.files},
              {"done", result.done},
              {"resumed", result.resumed},
              {"failed", Json::array()},
              {"printed", result.report.printed},
              {"total_ms", result.totalMs},
              {"expectations_met", result.metExpectations}};
    for (const BatchResult::Failure& failure : result.failures)
        json["failed"].push_back(
            {{"file", failure.file}, {"status", statusName(failure.status)}, {"message", failure.message}});
    return taskJson(result.report, deviceJson(result.report, json));
}

void checkIsData(const std::string& path)
{
    if (kindOfFile(path) == FileKind::Raw && !isDataEnding(endingOf(path)))
        refuse({}, "it is not a picture, and its ending is not that of a data file. Raw bytes must end in .raw, .bin "
                   "or .dat.");
}

} // namespace kernlathe
