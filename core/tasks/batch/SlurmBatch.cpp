#include "core/tasks/batch/SlurmBatch.h"

#include "core/base/FileWriter.h"
#include "core/base/Files.h"
#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/platform/UserProgram.h"
#include "core/tasks/HiddenFolder.h"
#include "core/tasks/batch/ShardReports.h"

#include <algorithm>
#include <fstream>
#include <sstream>
#include <thread>

namespace kernlathe {
namespace {

struct SlurmAnswer {
    bool isOk = false;
    std::string text;
};

/// It is not stopped early: an sbatch that is killed may have submitted jobs whose number nobody knows.
SlurmAnswer askSlurm(std::vector<std::string> command)
{
    constexpr double mostMs = 120'000;
    std::string text;
    UserProgram program({.command = std::move(command), .onOutput = [&](std::string_view more) { text += more; }});
    for (const Stopwatch watch; watch.ms() < mostMs;) {
        if (const std::optional<UserProgram::End> end = program.wait(20))
            return {end->code == 0, std::string(trimmed(text))};
    }
    return {false, "it has not answered within 120 s."};
}

/// Empty if the file is not there yet.
std::string textSoFar(const std::string& path)
{
    std::ostringstream text;
    text << std::ifstream(path).rdbuf();
    return text.str();
}

class JobArray {
public:
    JobArray(const SlurmBatchRequest& request, const TaskContext& context, BatchResult& result)
        : m_request(request), m_context(context), m_result(result),
          m_folder(folderOf(request.items.at(0).outputs.begin()->second)),
          m_shards(std::min<uint64_t>(request.shards, request.items.size()))
    {
        for (uint64_t shard = 0; shard < m_shards; ++shard)
            m_open.insert(shard);
    }

    void run()
    {
        submit();
        const std::stop_token& stop = m_context.options.stop;
        waitWhile([&] { return !stop.stop_requested(); });
        if (stop.stop_requested() || m_isUnknown)
            cancel();
        // A shared file system may show a node's files late.
        for (const Stopwatch watch; !m_open.empty() && !stop.stop_requested() && watch.ms() < 5000; gather())
            std::this_thread::sleep_for(std::chrono::milliseconds(200));
        gather();
        throwIfStopped(stop);
        for (const uint64_t shard : m_open)
            reportLoss(shard);
    }

private:
    std::string fileOf(uint64_t shard, std::string_view ending) const
    {
        return m_folder.pathOf(fmt::format("{}.{}", shard, ending));
    }

    void submit()
    {
        std::string script =
            fmt::format("#!/bin/sh\nfiles={}/$SLURM_ARRAY_TASK_ID\nexec 2> \"$files.log\"\ncd {} || exit\nexec",
                        shellWord(m_folder.path()), shellWord(canonicalPath(".")));
        for (const std::string& word : m_request.command)
            script += " " + shellWord(word);
        script += fmt::format(R"( --shard "$SLURM_ARRAY_TASK_ID/{}" --progress "$files.count" --json > "$files.json")",
                              m_shards);
        writeFile(m_folder.pathOf("shard.sh"), script + "\n");

        // Of two options that clash, sbatch takes the later.
        std::vector<std::string> command{"sbatch", "--job-name=kernlathe", "--output=/dev/null"};
        command.insert(command.end(), m_request.sbatchOptions.begin(), m_request.sbatchOptions.end());
        command.insert(command.end(),
                       {"--parsable", fmt::format("--array=0-{}", m_shards - 1), m_folder.pathOf("shard.sh")});
        const SlurmAnswer answer = askSlurm(command);
        // The answer is "JOB" or "JOB;CLUSTER", perhaps among warnings.
        for (const std::string_view line : split(answer.text, "\n")) {
            const std::vector<std::string_view> parts = split(line, ";");
            if (!answer.isOk || parts.empty() || !std::ranges::all_of(parts[0], isDigit))
                continue;
            m_job = parts[0];
            m_cluster = parts.size() > 1 ? parts[1] : "";
        }
        if (m_job.empty())
            refuse({}, "sbatch has submitted no job: {}", answer.text);
    }

    SlurmAnswer askAboutJob(std::vector<std::string> command) const
    {
        if (!m_cluster.empty())
            command.push_back("--clusters=" + m_cluster);
        return askSlurm(std::move(command));
    }

    /// Returns whether any shard still waits or runs.
    bool isQueued()
    {
        const SlurmAnswer answer = askAboutJob({"squeue", "--noheader", "--array", "--format=%T", "--jobs=" + m_job});
        // A job that has ended is forgotten after some minutes.
        if (!answer.isOk && answer.text.find("Invalid job id") == npos) {
            constexpr double patienceMs = 600'000;
            m_isUnknown = m_sinceAnswer.ms() > patienceMs;
            if (m_isUnknown)
                m_result.report.fail({Status::DeviceError, "squeue has failed for ten minutes: " + answer.text});
            return !m_isUnknown;
        }
        m_sinceAnswer = {};
        std::vector<std::string_view> states = split(answer.isOk ? std::string_view(answer.text) : "", "\n");
        std::erase_if(states, [](std::string_view line) { return line.find(':') != npos; });
        m_waiting = static_cast<uint64_t>(std::ranges::count(states, "PENDING"));
        return !states.empty();
    }

    void waitWhile(const std::function<bool()>& goesOn)
    {
        // A cluster's controller serves many users, so it is asked ever less often.
        double askMs = 1000;
        for (Stopwatch asked, looked; !m_open.empty() && goesOn();
             std::this_thread::sleep_for(std::chrono::milliseconds(50))) {
            if (asked.ms() > askMs) {
                if (!isQueued())
                    return;
                asked = {};
                askMs = std::min(askMs * 1.3, 30'000.0);
            }
            if (looked.ms() > 500) {
                gather();
                looked = {};
            }
        }
    }

    void gather()
    {
        std::erase_if(m_open, [&](uint64_t shard) {
            const std::string text = textSoFar(fileOf(shard, "json"));
            return !text.empty() && addShardReport(text, m_result);
        });
        uint64_t ended = m_result.done + m_result.resumed + m_result.failures.size();
        for (const uint64_t shard : m_open) {
            uint64_t count = 0;
            std::ifstream(fileOf(shard, "count")) >> count;
            ended += count;
        }
        m_context.onStage(fmt::format("{} of {}; job {} has {} of {} in the queue", ended,
                                      counted(m_result.files, "file"), m_job, m_waiting, counted(m_shards, "shard")));
    }

    void cancel()
    {
        if (const SlurmAnswer answer = askAboutJob({"scancel", m_job}); !answer.isOk) {
            m_result.report.diagnostics.push_back(
                {{},
                 Severity::Error,
                 fmt::format("job {} may still run, since scancel failed: {}", m_job, answer.text)});
            return;
        }
        const Stopwatch watch;
        waitWhile([&] { return watch.ms() < 30'000; });
    }

    void reportLoss(uint64_t shard)
    {
        const std::string log = textSoFar(fileOf(shard, "log"));
        const std::string_view end =
            trimmed(std::string_view(log).substr(log.size() - std::min<size_t>(log.size(), 500)));
        m_result.report.fail({Status::DeviceError,
                              fmt::format("shard {} of job {} has ended without a report. {}", shard, m_job,
                                          end.empty() ? "It was cancelled, or its node does not share this file system."
                                                      : "Its last output: " + std::string(end))});
    }

    const SlurmBatchRequest& m_request;
    const TaskContext& m_context;
    BatchResult& m_result;
    HiddenFolder m_folder; ///< Beside the outputs, where every node can write.
    uint64_t m_shards;
    std::set<uint64_t> m_open; ///< The shards that have not reported.
    std::string m_job;
    std::string m_cluster;
    uint64_t m_waiting = 0;
    Stopwatch m_sinceAnswer;
    bool m_isUnknown = false;
};

} // namespace

BatchResult runTask(const SlurmBatchRequest& request, const TaskContext& context)
{
    const Stopwatch watch;
    BatchResult result{.files = request.items.size()};
    try {
        JobArray(request, context, result).run();
    } catch (const Error& error) {
        result.report.fail(error);
    }
    // Slurm stops a shard that passes its time limit.
    if (result.report.status == Status::Cancelled && !context.options.stop.stop_requested())
        result.report.fail({Status::DeviceError, "Slurm has stopped a shard before its end."});
    std::ranges::sort(result.failures, {}, &BatchResult::Failure::file);
    result.totalMs = watch.ms();
    result.metExpectations = metExpectations(request.project, result.report.status);
    return result;
}

} // namespace kernlathe
