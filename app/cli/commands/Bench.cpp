#include "app/cli/Commands.h"
#include "core/base/FileWriter.h"
#include "core/base/Text.h"
#include "core/statistics/RunHistory.h"
#include "core/tasks/bench/Benchmark.h"

#include <fmt/core.h>

namespace kernlathe::cli {
namespace {

Json spreadJson(const Spread& spread)
{
    return {{"median", spread.median}, {"min", spread.least}, {"max", spread.greatest}};
}

Json gigabytes(std::optional<double> rate)
{
    return rate ? Json(*rate / 1e9) : Json();
}

void addFigures(const Benchmark& result, Json& json)
{
    json["timings"]["first_launch_ms"] = result.report.timings.firstLaunchMs;
    json["runs"] = result.total.count;
    json["spread"] = {{"upload_ms", spreadJson(result.upload)},
                      {"kernel_ms", spreadJson(result.kernel)},
                      {"download_ms", spreadJson(result.download)},
                      {"total_ms", spreadJson(result.total)}};
    json["zero_copy"] = result.isZeroCopy();
    json["on_device"] = {{"kernel_ms", spreadJson(result.onDevice)},
                         {"sets", result.sets},
                         {"bytes", result.kernelBytes},
                         {"gb_per_s", gigabytes(result.bandwidth())},
                         {"may_be_cached", result.mayBeCached}};
    json["peak_gb_per_s"] = result.rates ? gigabytes(result.rates->peak) : Json();
    Json& transfers = json["transfers"] = Json::array();
    for (const TransferRate& rate : result.rates.value_or(DeviceRates{}).transfers)
        transfers.push_back({{"mode", memoryModeNames.at(static_cast<size_t>(rate.mode))},
                             {"pin_bytes", rate.pin.count},
                             {"upload_gb_per_s", gigabytes(rate.upload)},
                             {"download_gb_per_s", gigabytes(rate.download)}});
}

void sayTimes(const Benchmark& result, Console& console)
{
    const Report& report = result.report;
    const auto row = [&](std::string_view name, const Spread& ms, const std::string& remark = "") {
        console.say(
            fmt::format("  {:<9}{:11.4f} ms  ({:.4f} to {:.4f}){}", name, ms.median, ms.least, ms.greatest, remark));
    };
    const auto transfer = [&](std::string_view name, const Spread& ms, uint64_t bytes) {
        if (bytes == 0)
            console.say(fmt::format("  {:<9}{}", name, result.isZeroCopy() ? "none: zero-copy" : "none"));
        else
            row(name, ms, fmt::format("  {} at {}", toString(Bytes{bytes}), rateText(perSecond(bytes, ms.median))));
    };
    console.say(fmt::format("On {}, the build took {:.0f} ms and first launches {:.0f} ms.", report.device,
                            report.timings.buildMs, report.timings.firstLaunchMs));
    console.say(fmt::format("Host to host, median and range of {}:", counted(result.total.count, "run")));
    transfer("upload", result.upload, report.bytesUploaded);
    row("kernel", result.kernel);
    transfer("download", result.download, report.bytesDownloaded);
    row("total", result.total);
    console.say(fmt::format("With the data on the device, {} over {} of it:", counted(result.onDevice.count, "run"),
                            counted(result.sets, "set")));
    row("kernel", result.onDevice);
    console.say("  " + bandwidthText(result));
}

void sayTransfers(const DeviceRates& rates, const Device& device, Console& console)
{
    if (rates.transfers.empty()) {
        console.say("Transfers are not measured on a driver that is listed as hanging.");
        return;
    }
    console.say(fmt::format("Transfers of {} MiB{}:", rates.moved.count / limits::MiB,
                            device.sharesHostMemory ? ", which here are copies within the host's memory" : ""));
    for (const TransferRate& rate : rates.transfers) {
        if (rate.upload && rate.download)
            console.say(fmt::format("  {:<16}up {:>10}, down {:>10}", routeText(rate), rateText(*rate.upload),
                                    rateText(*rate.download)));
        else
            console.say(fmt::format("  {:<16}nothing is moved", routeText(rate)));
    }
}

void checkPaths(Project project, const Options& options, const Device& device, Runner& runner)
{
    if (options.outputs.empty() && options.tracePath.empty())
        return;
    const Outline outline = runner.outline(project, {device}, options.runOptions);
    OutputCheck check = outputCheckOf(project, outline.program.get());
    for (const Assignment& output : options.outputs)
        check.addOutput(output.value, output.name);
    if (!options.tracePath.empty()) {
        check.addOutput(options.tracePath);
        checkWritable(options.tracePath);
    }
}

} // namespace

Status bench(const Options& options, Runner& runner, Console& console)
{
    putInJson(Report{}, console.json);
    Project project = projectOf(options);
    const Device device = chosenDevice(options, runner, console);
    Benchmark result{infer(project, options, device, runner, console)};
    if (result.report.status == Status::Ok) {
        checkPaths(project, options, device, runner);
        BenchmarkRequest request{options.warmUps, options.runs, !options.isQuick};
        for (const Assignment& output : options.outputs)
            request.saveAs[output.name] = output.value;
        result = benchmark(project, device, request, runner, options.runOptions,
                           [&](const std::string& stage) { console.progress(stage); });
    }
    putInJson(result.report, console.json);
    showRemarks(result.report, console);
    if (result.report.status != Status::Ok)
        return result.report.status;
    showExpectations(project, result.report.status, console);
    addFigures(result, console.json);
    sayTimes(result, console);
    if (result.rates)
        sayTransfers(*result.rates, device, console);
    if (!options.tracePath.empty())
        writeFile(options.tracePath, chromeTraceOf(result.report));
    return Status::Ok;
}

} // namespace kernlathe::cli
