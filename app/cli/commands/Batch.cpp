#include "core/tasks/batch/Batch.h"

#include "app/cli/Command.h"
#include "app/cli/DeviceFlags.h"
#include "app/cli/ProjectFlags.h"
#include "app/cli/Reports.h"
#include "core/base/FileWriter.h"
#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/formats/DataFile.h"
#include "core/platform/System.h"
#include "core/tasks/batch/SlurmBatch.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

namespace kernlathe::cli {
namespace {

bool isFolder(const Assignment& input)
{
    std::error_code ignored;
    return !std::filesystem::is_regular_file(input.value, ignored);
}

/// A bare file's bindings are inferred from the first item that can be read.
const BatchItem& sampleOf(const std::vector<BatchItem>& items)
{
    const auto isReadable = [](const BatchItem& item) {
        Report report;
        reporting(report, [&] {
            for (const auto& [data, path] : item.inputs) {
                checkIsData(path);
                if (kindOfFile(path) == FileKind::Image)
                    imageShape(path);
            }
        });
        return item.problem.empty() && report.status == Status::Ok;
    };
    const auto found = std::ranges::find_if(items, isReadable);
    return found != items.end() ? *found : items[0];
}

std::string batchSummary(const BatchResult& result)
{
    const std::string where =
        result.shares.size() > 1 ? counted(result.shares.size(), "device") : result.report.deviceTitle();
    std::string line = fmt::format("{} of {} done{} in {:.2f} s", result.done, counted(result.files, "file"),
                                   where.empty() ? "" : " on " + where, result.totalMs / 1000);
    if (result.resumed > 0)
        line += fmt::format(", {} done before", result.resumed);
    if (!result.failures.empty())
        line += fmt::format(", {} failed", result.failures.size());
    if (const uint64_t left = result.files - result.done - result.resumed - result.failures.size(); left > 0)
        line += fmt::format(", {} not tried. Give --resume to continue", left);
    return line + ".";
}

Shard shardOf(const std::string& text)
{
    const std::vector<std::string_view> parts = split(text, "/");
    const auto isCount = [](std::string_view part) { return part.size() < 10 && std::ranges::all_of(part, isDigit); };
    Shard shard{0, 0};
    if (parts.size() == 2 && std::ranges::all_of(parts, isCount))
        shard = {std::stoull(std::string(parts[0])), std::stoull(std::string(parts[1]))};
    if (shard.index >= shard.count)
        refuse({}, "--shard takes I/N, with I from 0 to N - 1, not '{}'.", excerpt(text));
    return shard;
}

class BatchCommand final : public Command {
public:
    BatchCommand() : Command("batch", "Run a project on each file of a folder") {}

    void addFlags(Flags& flags) override
    {
        m_device.addTo(flags, options);
        m_project.addWithLaunchTo(flags, "NAME=FOLDER", "A folder of inputs, or one file for all runs");
        flags.addAssignments("--out", "NAME=FOLDER", m_project.outputs, "Where to save data, under each input's name");
        flags.addText("--format", "ENDING", m_format, "The outputs' ending, such as png (default: each input's)");
        flags.addSwitch("--resume", m_request.resumes, "Skip what an earlier batch has done");
        flags.addCount("--jobs", m_request.threads, 1, 256,
                       "Files that are under way at once (default: by cores and memory)");
        flags.addText(
            "--shard", "I/N", [this](const std::string& text) { m_request.shard = shardOf(text); },
            "Do only the Ith of N shares, counted from 0");
        flags.addText("--progress", "FILE", m_progressFile, "Keep the number of files that have ended in this file");
        flags.addCount("--slurm", m_slurm.shards, 1, 100'000,
                       "Submit so many shards to Slurm, and wait. Words after -- go to sbatch");
        flags.addUntuned(options);
        flags.addStreaming(options);
    }

    Status run(const TaskContext& context, Console& console) override
    {
        console.json = toJson(BatchResult{});
        listItems();
        console.json["files"] = m_request.items.size();
        const ProjectFlags sample = flagsForOneItem();
        m_request.project = sample.load();
        if (m_slurm.shards == 0 && !m_slurm.sbatchOptions.empty())
            refuse({}, "the words after -- are for sbatch, and need --slurm.");
        const BatchResult result =
            m_slurm.shards > 0 ? runOnSlurm(context, console) : runHere(sample, context, console);
        showRemarks(result.report, console);
        if (result.shares.size() > 1) {
            for (const BatchResult::Share& share : result.shares)
                console.say(fmt::format("{:8} on {}", share.done, deviceAtHost(share.device, share.host)));
        }
        if (result.files > 0)
            console.say(batchSummary(result));
        showMetExpectations(result.metExpectations, console);
        return result.report.status;
    }

    std::vector<std::string>* programWords() override { return &m_slurm.sbatchOptions; }

private:
    /// The result lacks the diagnostics that have been shown.
    BatchResult runHere(const ProjectFlags& sample, const TaskContext& context, Console& console)
    {
        const std::vector<Device> devices = m_device.open(context, console);
        m_request.device = devices[0];
        m_request.furtherDevices.assign(devices.begin() + 1, devices.end());
        size_t shown = 0;
        m_request.onItem = [&](const BatchResult& soFar) {
            if (shown < soFar.report.diagnostics.size())
                console.report(diagnosticsAfter(std::exchange(shown, soFar.report.diagnostics.size()), soFar.report));
            showProgress(soFar, console);
        };
        BatchResult result = sample.inferAndRun(m_request, m_request.device, context, console);
        if (result.shares.empty())
            console.json["files"] = m_request.items.size();
        result.report.diagnostics = diagnosticsAfter(shown, result.report);
        return result;
    }

    void showProgress(const BatchResult& soFar, Console& console)
    {
        const uint64_t ended = soFar.done + soFar.resumed + soFar.failures.size();
        console.progress(fmt::format("{} of {}", ended, counted(soFar.files, "file")));
        if (m_progressFile.empty() || (m_sinceProgress.ms() < 500 && ended < soFar.files))
            return;
        Report writing;
        reporting(writing, [&] { writeFile(m_progressFile, fmt::format("{}\n", ended), Durability::Cache); });
        if (writing.status != Status::Ok) {
            console.report({{{}, Severity::Warning, writing.diagnostics.at(0).message}});
            m_progressFile.clear();
        }
        m_sinceProgress = {};
    }

    BatchResult runOnSlurm(const TaskContext& context, Console& console)
    {
        if (m_request.shard.count > 1 || !options.hosts.empty() || !m_progressFile.empty())
            refuse({}, "--slurm cannot be combined with --shard, --host or --progress.");
        m_slurm.project = m_request.project;
        m_slurm.items = m_request.items;
        m_slurm.command = {ownFile()};
        for (size_t i = 0; i < arguments.size(); ++i) {
            if (arguments[i] == "--slurm")
                ++i;
            else if (arguments[i] != "--json" && !arguments[i].starts_with("--slurm="))
                m_slurm.command.push_back(arguments[i]);
        }
        BatchResult result = runTask(m_slurm, context);
        console.json = toJson(result);
        return result;
    }

    void listItems()
    {
        std::vector<std::pair<std::string, std::string>> inputs;
        for (const Assignment& input : m_project.inputs) {
            if (isFolder(input))
                inputs.emplace_back(input.name, input.value);
        }
        if (inputs.empty() || m_project.outputs.empty())
            refuse({}, "batch needs --in NAME=FOLDER and --out NAME=FOLDER. For one file, use run.");
        const std::string& ending = m_request.ending =
            lowered(m_format.empty() || m_format[0] == '.' ? m_format : "." + m_format);
        if (!ending.empty() && !isDataEnding(ending))
            refuse({}, "--format takes an ending such as {}, not '{}'.", joined(usualEndings()), m_format);
        m_request.items = listBatch(inputs, byName(m_project.outputs), ending);
    }

    /// The flags as if one run had been asked for. A bare file needs real files to infer its project from.
    ProjectFlags flagsForOneItem() const
    {
        ProjectFlags single = m_project;
        if (!single.isBareFile()) {
            std::erase_if(single.inputs, isFolder);
            return single;
        }
        const DataPaths& sample = sampleOf(m_request.items).inputs;
        for (Assignment& input : single.inputs)
            input.value = sample.contains(input.name) ? sample.at(input.name) : input.value;
        return single;
    }

    SpreadFlags m_device;
    ProjectFlags m_project;
    BatchRequest m_request;
    std::string m_format;
    std::string m_progressFile;
    Stopwatch m_sinceProgress;
    SlurmBatchRequest m_slurm{.shards = 0};
};

} // namespace

std::unique_ptr<Command> makeBatchCommand()
{
    return std::make_unique<BatchCommand>();
}

} // namespace kernlathe::cli
