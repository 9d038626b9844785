#include "app/cli/Command.h"
#include "app/cli/DeviceFlags.h"
#include "app/cli/ProjectFlags.h"
#include "app/cli/Reports.h"
#include "core/base/Limits.h"
#include "core/base/Text.h"
#include "core/tasks/bench/Against.h"
#include "core/tasks/bench/Benchmark.h"

#include <fmt/core.h>

namespace kernlathe::cli {
namespace {

void sayTimes(const BenchmarkResult& result, Console& console)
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
    console.say(fmt::format("On {}, the build took {:.0f} ms and first launches {:.0f} ms.", report.deviceTitle(),
                            report.timings.buildMs, report.timings.firstLaunchMs));
    console.say(fmt::format("Host to host, median and range of {}:", counted(result.total.count, "run")));
    transfer("upload", result.upload, report.bytesUploaded);
    row("kernel", result.kernel);
    transfer("download", result.download, report.bytesDownloaded);
    row("total", result.total);
    console.say(fmt::format("With the data already on the device, {} over {} of data:",
                            counted(result.onDevice.count, "run"), counted(result.sets, "set")));
    row("kernel", result.onDevice);
    for (const auto& [kernel, total] : result.kernels.size() > 1 ? result.kernels : KernelTotals())
        console.say(fmt::format("  {:<9}{:11.4f} ms  in {}", "", total.ms, kernel));
    console.say("  " + bandwidthText(result));
}

void sayTransfers(const DeviceRates& rates, const Device& device, Console& console)
{
    if (rates.transfers.empty()) {
        console.say("Transfer rates are not measured, because this driver is known to hang in loops of transfers.");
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

class BenchCommand final : public Command {
public:
    BenchCommand() : Command("bench", "Time a project, and compare its bandwidth with the device's peak") {}

    void addFlags(Flags& flags) override
    {
        m_device.addTo(flags, options);
        m_project.addWithLaunchTo(flags);
        flags.addAssignments("--out", "NAME=FILE", m_project.outputs, "Save data after the last run");
        flags.addCount("--runs", m_request.repetitions, 1, limits::repetitions,
                       "Timed runs (default: a second's worth, 5 to 100)");
        flags.addCount("--warm-up", m_request.warmUps, 0, limits::repetitions, "Untimed runs before those (default 2)");
        flags.addSwitch(
            "--quick", [this] { m_request.measuresDevice = false; },
            "Do not measure the device's peak and transfer rates");
        flags.addText("--trace", "FILE", m_request.tracePath, "Write the last run's timeline as a Chrome trace");
        flags.addText("--against", "OTHER", m_otherPath,
                      "Also time another project or .cl file in turns with this one");
        flags.addUntuned(options);
        flags.addStreaming(options);
    }

    Status run(const TaskContext& context, Console& console) override
    {
        console.json = toJson(BenchmarkResult{{Status::BadInput}});
        m_request.project = m_project.load();
        const std::optional<Project> other = m_otherPath.empty() ? std::nullopt : std::optional(otherFlags().load());
        m_request.device = m_device.open(context, console);
        m_request.saveAs = byName(m_project.outputs);
        const BenchmarkResult result = m_project.inferAndRun(m_request, m_request.device, context, console);
        showRemarks(result.report, console);
        if (result.report.status != Status::Ok)
            return result.report.status;
        showMetExpectations(result.metExpectations, console);
        sayTimes(result, console);
        if (result.rates)
            sayTransfers(*result.rates, m_request.device, console);
        return other ? timeAgainst(*other, result.report, context, console) : Status::Ok;
    }

private:
    /// The other version gets the same flags, unless only one of the two is a bare file.
    ProjectFlags otherFlags() const
    {
        ProjectFlags flags = m_project;
        flags.path = m_otherPath;
        return flags.isBareFile() == m_project.isBareFile() ? flags : ProjectFlags{m_otherPath};
    }

    Status timeAgainst(const Project& other, const Report& shown, const TaskContext& context, Console& console) const
    {
        AgainstRequest request{m_request.project, m_request.device, other};
        Console unseen(true);
        AgainstResult result{otherFlags().infer(request.other, request.device, context, unseen)};
        if (result.report.status == Status::Ok)
            result = runTask(request, context);
        console.json["against"] = toJson(result).at("against");
        Diagnostics all = shown.diagnostics;
        merge(all, result.report.diagnostics);
        console.report({all.begin() + std::ssize(shown.diagnostics), all.end()});
        if (result.report.status != Status::Ok)
            return result.report.status;
        console.say("Timed in turns, with 99% confidence intervals:");
        console.say("  kernel   " + verdictText(result.kernels, m_otherPath));
        console.say("  total    " + verdictText(result.total, m_otherPath));
        return Status::Ok;
    }

    std::string m_otherPath;
    DeviceFlags m_device;
    ProjectFlags m_project;
    BenchmarkRequest m_request;
};

} // namespace

std::unique_ptr<Command> makeBenchCommand()
{
    return std::make_unique<BenchCommand>();
}

} // namespace kernlathe::cli
