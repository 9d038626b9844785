#include "core/tasks/batch/Batch.h"

#include "core/base/FileWriter.h"
#include "core/base/Files.h"
#include "core/base/Fingerprint.h"
#include "core/base/Refuse.h"
#include "core/compat/Recovery.h"
#include "core/platform/SharedMemory.h"
#include "core/platform/System.h"
#include "core/runner/TuningCache.h"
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
    using OnItem = std::function<void(const BatchResult&, const Diagnostics&)>;

    BatchRunner(const Project& project, const Device& device, const BatchRequest& request, Runner& runner,
                RunOptions runOptions, const OnItem& onItem)
        : m_project(project), m_device(device), m_request(request), m_runner(runner),
          m_runOptions(std::move(runOptions)), m_onItem(onItem)
    {
        m_runOptions.progress = {};
        m_result.report.device = device.name;
    }

    BatchResult run()
    {
        reporting(m_result.report, [&] {
            prepare();
            runAll();
        });
        if (m_runOptions.stop.stop_requested())
            m_result.report.status = Status::Cancelled;
        std::ranges::sort(m_result.failures, {}, &BatchResult::Failure::file);
        return std::move(m_result);
    }

private:
    void prepare()
    {
        const BatchItem& first = m_request.items.at(0);
        Project sample = projectFor(m_project, first);
        for (const auto& [data, path] : first.outputs)
            dataNamed(sample, data);
        const Outline outline = m_runner.outline(sample, {m_device}, m_runOptions);
        checkNothingIsReplaced(m_request.items, outputCheckOf(sample, outline.program.get()));
        FileWriter folders(Worth::Result);
        for (const auto& [data, path] : first.outputs)
            folders.makeFolder(folderOf(path));
        folders.commit();

        m_terms = batchTermsOf(sample, first, outline.program.get(), m_device, m_runOptions.switches);
        m_recoveries = m_recoveriesAtStart = recoveriesIn(m_runner.knownOf(m_device).decisions);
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

    bool isDone(const BatchItem& item, DataCache& cache)
    {
        const std::optional<Journal::Tuning> earlier = m_journal->find(item, m_terms + m_recoveriesAtStart);
        if (!earlier || earlier->winners == winners())
            return earlier.has_value();
        // Something has been tuned since. Only planning shows whether that bears on data of this size.
        Report ignored;
        const std::optional<Job> job =
            m_runner.plan(projectFor(m_project, item), m_device, {}, ignored, m_runOptions, &cache);
        return job && fingerprintOf(toString(job->tuned)) == earlier->choice;
    }

    void runAll()
    {
        DataCache cache(allocateShared);
        // The first file that works shows how much memory each takes.
        bool hasMore = true;
        while (hasMore && m_itemBytes == 0)
            hasMore = runNext(cache);
        std::vector<std::jthread> others;
        for (uint64_t thread = threadCount(); hasMore && thread > 1; --thread)
            others.emplace_back([this] {
                DataCache own(allocateShared);
                while (runNext(own)) {
                }
            });
        while (runNext(cache)) {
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
    bool runNext(DataCache& cache)
    {
        const size_t index = m_next++;
        if (index >= m_request.items.size() || m_runOptions.stop.stop_requested())
            return false;
        const BatchItem& item = m_request.items[index];
        if (isDone(item, cache)) {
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
            RunRequest request;
            request.saveAs = item.outputs;
            request.cache = &cache;
            report = m_runner.run(projectFor(m_project, item), m_device, request, m_runOptions);
            tuning.choice = fingerprintOf(toString(report.tuned));
            if (!report.overcome.empty())
                recoveries = recoveriesIn(m_runner.knownOf(m_device).decisions);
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
        account(item, report);
        return true;
    }

    void account(const BatchItem& item, const Report& report)
    {
        Report& whole = m_result.report;
        whole.use(report.workarounds);
        whole.tuned = !report.tuned.isEmpty() ? report.tuned : whole.tuned;
        whole.printed +=
            report.printed.substr(0, limits::printedBytes - std::min(whole.printed.size(), limits::printedBytes));
        Diagnostics news = newsIn(report, item);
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
            !why.empty() && m_next.exchange(finished) < m_request.items.size())
            news.push_back({{}, Severity::Error, fmt::format("the batch ends early, since {}.", why)});
        m_onItem(m_result, news);
    }

    /// Hangs do harm, so a device that keeps failing is left alone.
    std::string reasonToEnd(Status status)
    {
        if (status != Status::BadInput)
            m_deviceFailures = status > Status::BuildFailed ? m_deviceFailures + 1 : 0;
        if (status == Status::BuildFailed && m_result.done == 0)
            return "the program does not build";
        return m_deviceFailures >= 3 ? "the device failed on three files in a row" : "";
    }

    /// Errors name their file. A warning that every file would bring is given once.
    Diagnostics newsIn(const Report& report, const BatchItem& item)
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

    static constexpr size_t finished = SIZE_MAX / 2;

    const Project& m_project;
    const Device& m_device;
    const BatchRequest& m_request;
    Runner& m_runner;
    RunOptions m_runOptions;
    const OnItem& m_onItem;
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

BatchResult runBatch(const Project& project, const Device& device, const BatchRequest& request, Runner& runner,
                     const RunOptions& runOptions,
                     const std::function<void(const BatchResult&, const Diagnostics&)>& onItem)
{
    return BatchRunner(project, device, request, runner, runOptions, onItem).run();
}

void checkIsData(const std::string& path)
{
    if (kindOfFile(path) == FileKind::Raw && !isDataEnding(endingOf(path)))
        refuse(
            {},
            "it is no picture, and its ending is not that of a data file. Raw bytes must end in .raw, .bin or .dat.");
}

} // namespace kernlathe
