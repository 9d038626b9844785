#include "core/tasks/batch/Batch.h"

#include "app/cli/Command.h"
#include "app/cli/DeviceFlags.h"
#include "app/cli/ProjectFlags.h"
#include "app/cli/Reports.h"
#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/formats/DataFile.h"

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
    std::string line = fmt::format("{} of {} done on {} in {:.2f} s", result.done, counted(result.files, "file"),
                                   result.report.device, result.totalMs / 1000);
    if (result.resumed > 0)
        line += fmt::format(", {} done before", result.resumed);
    if (!result.failures.empty())
        line += fmt::format(", {} failed", result.failures.size());
    if (const uint64_t left = result.files - result.done - result.resumed - result.failures.size(); left > 0)
        line += fmt::format(", {} not tried. Give --resume to continue", left);
    return line + ".";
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
        m_request.device = m_device.open(context, console);
        size_t shown = 0;
        m_request.onItem = [&](const BatchResult& soFar) {
            if (shown < soFar.report.diagnostics.size())
                console.report(diagnosticsAfter(std::exchange(shown, soFar.report.diagnostics.size()), soFar.report));
            console.progress(fmt::format("{} of {}", soFar.done + soFar.resumed + soFar.failures.size(),
                                         counted(soFar.files, "file")));
        };
        BatchResult result = sample.inferAndRun(m_request, m_request.device, context, console);
        console.json["files"] = m_request.items.size();
        result.report.diagnostics = diagnosticsAfter(shown, result.report);
        showRemarks(result.report, console);
        if (result.files > 0)
            console.say(batchSummary(result));
        showMetExpectations(result.metExpectations, console);
        return result.report.status;
    }

private:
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

    DeviceFlags m_device;
    ProjectFlags m_project;
    BatchRequest m_request;
    std::string m_format;
};

} // namespace

std::unique_ptr<Command> makeBatchCommand()
{
    return std::make_unique<BatchCommand>();
}

} // namespace kernlathe::cli
