#include "core/tasks/batch/Batch.h"

#include "core/base/FileWriter.h"
#include "core/base/Files.h"
#include "core/base/Fingerprint.h"
#include "core/base/Refuse.h"
#include "core/compat/Recovery.h"
#include "core/platform/System.h"
#include "core/runner/TuningCache.h"
#include "core/tasks/ReportJson.h"
#include "core/tasks/batch/BatchQueue.h"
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

std::vector<BatchItem> itemsOfShard(const BatchRequest& request)
{
    std::vector<BatchItem> items;
    for (size_t i = request.shard.index; i < request.items.size(); i += request.shard.count)
        items.push_back(request.items[i]);
    return items;
}

/// One device, with the threads that feed it.
struct Lane {
    size_t index = 0;
    Device device;
    std::unique_ptr<Runner> own; ///< The first has the caller's.
    Runner* runner = nullptr;
    std::stop_source stop;
    RunOptions options;
    std::string terms;
    std::string recoveriesAtStart;
    std::string recoveries;
    int failuresInARow = 0;
};

class BatchRunner {
public:
    BatchRunner(const BatchRequest& request, const TaskContext& context)
        : m_project(request.project), m_request(request), m_items(itemsOfShard(request)), m_stop(context.options.stop),
          m_queue(m_items.size(), 1 + request.furtherDevices.size())
    {
        m_result.report.setDevice(request.device);
        m_result.files = m_items.size();
        for (size_t i = 0; i <= request.furtherDevices.size(); ++i) {
            Lane& lane = m_lanes.emplace_back(Lane{i, i == 0 ? request.device : request.furtherDevices[i - 1],
                                                   i == 0 ? nullptr : std::make_unique<Runner>()});
            lane.runner = lane.own ? lane.own.get() : &context.runner();
            lane.options = context.quietOptions();
            lane.options.stop = lane.stop.get_token();
            m_result.shares.push_back({lane.device.name, lane.device.host});
        }
    }

    BatchResult run()
    {
        const Stopwatch watch;
        const std::stop_callback passOn(m_stop, [this] {
            for (Lane& lane : m_lanes)
                lane.stop.request_stop();
        });
        reporting(m_result.report, [&] {
            prepare();
            std::vector<std::jthread> others;
            for (size_t i = 1; i < m_lanes.size(); ++i)
                others.emplace_back([this, i] { runAll(m_lanes[i]); });
            runAll(m_lanes[0]);
        });
        if (m_stop.stop_requested())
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
        for (Lane& lane : m_lanes) {
            const Outline outline = ProjectRunner(*lane.runner).outline(sample, {lane.device}, lane.options);
            checkNothingIsReplaced(m_request.items, outputCheckOf(sample, outline.program.get()));
            lane.terms = batchTermsOf(sample, first, outline.program.get(), lane.device, lane.options.switches);
            lane.recoveries = lane.recoveriesAtStart = recoveriesIn(lane.runner->diagnose(lane.device).decisions);
        }
        FileWriter folders(Durability::Result);
        for (const auto& [data, path] : first.outputs)
            folders.makeFolder(folderOf(path));
        folders.commit();

        m_journal.emplace(first, m_request.ending, m_request.resumes, m_request.shard);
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

    static std::string winners(const Lane& lane)
    {
        return fingerprintOf(lane.options.choice ? toString(*lane.options.choice) : winnersStamp(lane.device));
    }

    bool isDoneOn(const Lane& lane, const BatchItem& item, ProjectRunner& projects)
    {
        const std::optional<Journal::Tuning> earlier = m_journal->find(item, lane.terms + lane.recoveriesAtStart);
        if (!earlier || earlier->winners == winners(lane))
            return earlier.has_value();
        // The tuner has found something since. Only planning shows whether it applies to data of this size.
        Report ignored;
        Choice tuned;
        reporting(ignored, [&] {
            tuned = projects.plan(projectFor(m_project, item), lane.device, {}, ignored, lane.options).tuned;
        });
        return ignored.status == Status::Ok && fingerprintOf(toString(tuned)) == earlier->choice;
    }

    static ProjectRunner ownProjects(const Lane& lane)
    {
        ProjectRunner projects(*lane.runner);
        projects.readsFilesFirst = true;
        return projects;
    }

    void runAll(Lane& lane)
    {
        ProjectRunner projects = ownProjects(lane);
        // The first file that works shows how much memory each takes.
        bool hasMore = true;
        while (hasMore && m_itemBytes == 0)
            hasMore = runNext(lane, projects);
        std::vector<std::jthread> others;
        for (uint64_t thread = threadCount(); hasMore && thread > 1; --thread)
            others.emplace_back([this, &lane] {
                ProjectRunner own = ownProjects(lane);
                while (runNext(lane, own)) {
                }
            });
        while (runNext(lane, projects)) {
        }
    }

    /// For each device.
    uint64_t threadCount() const
    {
        // One each to decode, compute and encode; more where there are cores, within 1 GiB of data.
        const uint64_t each = std::max<uint64_t>(m_itemBytes, 1) * m_lanes.size();
        const uint64_t wanted = std::max<uint64_t>(
            std::min<uint64_t>((std::thread::hardware_concurrency() + 1) / m_lanes.size(), limits::GiB / each), 3);
        return std::min<uint64_t>(m_request.threads != 0 ? m_request.threads
                                                         : std::min(wanted, physicalMemory().count / 4 / each),
                                  m_items.size());
    }

    /// Returns false if there was nothing to do.
    bool runNext(Lane& lane, ProjectRunner& projects)
    {
        const std::optional<BatchQueue::Turn> turn = m_queue.take(lane.index, lane.options.stop);
        if (!turn)
            return false;
        const BatchItem& item = m_items[turn->item];
        if (std::ranges::any_of(m_lanes, [&](const Lane& each) { return isDoneOn(each, item, projects); })) {
            const std::scoped_lock lock(m_mutex);
            ++m_result.resumed;
            m_queue.finish();
            return true;
        }
        const std::string stamps = Journal::stampsOf(item.inputs);
        Journal::Tuning tuning{winners(lane)};
        std::optional<std::string> recoveries;
        Report report;
        try {
            if (!item.problem.empty())
                refuse({}, "{}", item.problem);
            for (const auto& [data, path] : item.inputs)
                checkIsData(path);
            report = projects.run(projectFor(m_project, item), lane.device, {}, lane.options, item.outputs);
            tuning.choice = fingerprintOf(toString(report.tuned));
            if (!report.overcome.empty())
                recoveries = recoveriesIn(lane.runner->diagnose(lane.device).decisions);
        } catch (const Error& error) {
            report.fail(error);
        } catch (const std::exception& other) {
            report.fail({Status::Crashed, fmt::format("internal error: {}", other.what())});
        }
        const std::scoped_lock lock(m_mutex);
        lane.recoveries = recoveries.value_or(lane.recoveries);
        if (report.status == Status::Ok)
            writeJournal([&] { m_journal->add(item, lane.terms + lane.recoveries, stamps, tuning); });
        settle(*turn, lane, report);
        return true;
    }

    /// Decides what becomes of the item, and of the device.
    void settle(const BatchQueue::Turn& turn, Lane& lane, const Report& report)
    {
        const BatchItem& item = m_items[turn.item];
        const std::string device = deviceAtHost(lane.device.name, lane.device.host);
        const bool isCancelled = report.status == Status::Cancelled;
        const std::string why = isCancelled ? "" : reasonToEnd(lane, report.status);
        const bool isRetired = (!why.empty() || wasCutOff(report)) && m_queue.retire(lane.index);
        Diagnostics& said = m_result.report.diagnostics;
        if (isRetired) {
            said.push_back(
                {{}, Severity::Warning, fmt::format("the batch goes on without {}: {}", device, symptomOf(report))});
            lane.stop.request_stop();
        }
        if (report.status >= Status::BuildFailed && m_queue.passOn(turn, lane.index)) {
            if (!lane.stop.stop_requested())
                said.push_back({{},
                                Severity::Warning,
                                fmt::format("'{}' goes to another device, after this on {}: {}", item.file, device,
                                            symptomOf(report))});
        } else {
            if (!isCancelled)
                addToResult(item, lane, report);
            if (!why.empty() && !lane.stop.stop_requested() && m_queue.end())
                said.push_back({{}, Severity::Error, fmt::format("the batch ends early, since {}.", why)});
            m_queue.finish();
        }
        m_request.onItem(m_result);
    }

    void addToResult(const BatchItem& item, const Lane& lane, const Report& report)
    {
        Report& whole = m_result.report;
        whole.use(report.workarounds);
        whole.network += report.network;
        whole.tuned = !report.tuned.isEmpty() ? report.tuned : whole.tuned;
        whole.printed +=
            report.printed.substr(0, limits::printedBytes - std::min(whole.printed.size(), limits::printedBytes));
        append(whole.diagnostics, newDiagnosticsIn(report, item));
        if (report.status != Status::Ok) {
            m_result.failures.push_back({item.file, report.status, symptomOf(report)});
            whole.status = std::max(whole.status, report.status);
            return;
        }
        ++m_result.done;
        ++m_result.shares[lane.index].done;
        uint64_t bytes = 1;
        for (const auto* arrays : {&report.inputs, &report.outputs}) {
            for (const auto& [name, array] : *arrays)
                bytes += array.shape.bytes();
        }
        m_itemBytes = bytes;
    }

    /// Each hang can harm the system, so a device that keeps failing gets no more work.
    std::string reasonToEnd(Lane& lane, Status status) const
    {
        if (status != Status::BadInput)
            lane.failuresInARow = status > Status::BuildFailed ? lane.failuresInARow + 1 : 0;
        if (status == Status::BuildFailed && m_result.shares[lane.index].done == 0)
            return "the program does not build";
        return lane.failuresInARow >= 3 ? "the device failed on three files in a row" : "";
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

    const Project& m_project;
    const BatchRequest& m_request;
    std::vector<BatchItem> m_items;
    std::stop_token m_stop;
    BatchQueue m_queue;
    std::vector<Lane> m_lanes;
    std::optional<Journal> m_journal;
    std::atomic<uint64_t> m_itemBytes = 0;

    std::mutex m_mutex; ///< Guards what follows, what changes in the lanes, and writing to the journal.
    BatchResult m_result;
    std::set<std::string> m_said;
    bool m_hasJournalFailed = false;
};

} // namespace

BatchResult runTask(const BatchRequest& request, const TaskContext& context)
{
    return BatchRunner(request, context).run();
}

Json toJson(const BatchResult& result)
{
    Json json{{"files", result.files},      {"done", result.done},
              {"resumed", result.resumed},  {"failed", Json::array()},
              {"devices", Json::array()},   {"printed", result.report.printed},
              {"total_ms", result.totalMs}, {"expectations_met", result.metExpectations}};
    for (const BatchResult::Failure& failure : result.failures)
        json["failed"].push_back(
            {{"file", failure.file}, {"status", statusName(failure.status)}, {"message", failure.message}});
    for (const BatchResult::Share& share : result.shares)
        json["devices"].push_back({{"device", share.device}, {"host", hostName(share.host)}, {"done", share.done}});
    return taskJson(result.report, deviceJson(result.report, json));
}

void checkIsData(const std::string& path)
{
    if (kindOfFile(path) == FileKind::Raw && !isDataEnding(endingOf(path)))
        refuse({}, "it is not a picture, and its ending is not that of a data file. Raw bytes must end in .raw, .bin "
                   "or .dat.");
}

} // namespace kernlathe
