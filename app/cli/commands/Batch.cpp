#include "core/tasks/batch/Batch.h"

#include "app/cli/Commands.h"
#include "core/base/Refuse.h"
#include "core/base/Text.h"

#include <filesystem>

namespace kernlathe::cli {
namespace {

bool isFolder(const Assignment& input)
{
    std::error_code ignored;
    return !std::filesystem::is_regular_file(input.value, ignored);
}

BatchRequest requestOf(const Options& options)
{
    std::vector<std::pair<std::string, std::string>> inputs;
    for (const Assignment& input : options.inputs) {
        if (isFolder(input))
            inputs.emplace_back(input.name, input.value);
    }
    if (inputs.empty() || options.outputs.empty())
        refuse({}, "batch needs --in NAME=FOLDER and --out NAME=FOLDER. For one file, use run.");
    DataPaths outputs;
    for (const Assignment& output : options.outputs)
        outputs[output.name] = output.value;
    const std::string ending =
        lowered(options.format.empty() || options.format[0] == '.' ? options.format : "." + options.format);
    if (!ending.empty() && !isDataEnding(ending))
        refuse({}, "--format takes an ending such as png, jpg, tiff, npy, csv or raw, not '{}'.", options.format);
    return {listBatch(inputs, outputs, ending), options.resumes, options.jobs, ending};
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

} // namespace

Status batch(const Options& options, Runner& runner, Console& console)
{
    console.json = {
        {"files", 0}, {"done", 0}, {"resumed", 0}, {"failed", Json::array()}, {"workarounds", Json::array()}};
    const BatchRequest request = requestOf(options);
    const size_t count = request.items.size();
    console.json["files"] = count;

    Options single = options;
    std::erase_if(single.inputs, isFolder);
    if (isBareFile(options)) {
        const DataPaths& sample = sampleOf(request.items).inputs;
        single.inputs = options.inputs;
        for (Assignment& input : single.inputs)
            input.value = sample.contains(input.name) ? sample.at(input.name) : input.value;
    }
    Project project = projectOf(single);
    const Device device = chosenDevice(options, runner, console);
    console.json["device"] = device.name;
    if (const Report inferred = infer(project, single, device, runner, console); inferred.status != Status::Ok) {
        console.report(inferred.diagnostics);
        return inferred.status;
    }

    const Stopwatch watch;
    const BatchResult result = runBatch(
        project, device, request, runner, options.runOptions, [&](const BatchResult& soFar, const Diagnostics& news) {
            if (!news.empty())
                console.report(news);
            console.progress(
                fmt::format("{} of {}", soFar.done + soFar.resumed + soFar.failures.size(), counted(count, "file")));
        });
    showRemarks(result.report, console);
    console.json.update({{"done", result.done},
                         {"resumed", result.resumed},
                         {"printed", result.report.printed},
                         {"total_ms", watch.ms()}});
    for (const BatchResult::Failure& failure : result.failures)
        console.json["failed"].push_back(
            {{"file", failure.file}, {"status", statusName(failure.status)}, {"message", failure.message}});

    std::string line = fmt::format("{} of {} done on {} in {:.2f} s", result.done, counted(count, "file"), device.name,
                                   watch.ms() / 1000);
    if (result.resumed > 0)
        line += fmt::format(", {} done before", result.resumed);
    if (!result.failures.empty())
        line += fmt::format(", {} failed", result.failures.size());
    if (const uint64_t left = count - result.done - result.resumed - result.failures.size(); left > 0)
        line += fmt::format(", {} not tried. --resume goes on from here", left);
    console.say(line + ".");
    showExpectations(project, result.report.status, console);
    return result.report.status;
}

} // namespace kernlathe::cli
