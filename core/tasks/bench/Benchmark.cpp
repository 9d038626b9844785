#include "core/tasks/bench/Benchmark.h"

#include "core/base/FileWriter.h"
#include "core/formats/DataWriter.h"
#include "core/statistics/RunHistory.h"
#include "core/tasks/Repetition.h"
#include "core/tasks/ReportJson.h"

#include <fmt/core.h>

namespace kernlathe {
namespace {

class Benchmarker {
public:
    Benchmarker(const BenchmarkRequest& request, const TaskContext& context)
        : m_device(request.device), m_request(request), m_context(context), m_runner(context.runner()),
          m_runOptions(context.quietOptions())
    {
    }

    BenchmarkResult measure()
    {
        Wanted wanted{.allOutputs = true};
        for (const auto& [name, path] : m_request.saveAs)
            wanted.names.insert(name);
        Report& report = m_result.report;
        Diagnostics ofTheSource;
        reporting(report, [&] {
            const Job job = m_context.projects.plan(m_request.project, m_device, wanted, report, m_context.options);
            ofTheSource = report.diagnostics;
            measure(job);
            if (!m_request.tracePath.empty())
                writeFile(m_request.tracePath, chromeTraceOf(report));
        });
        merge(report.diagnostics, ofTheSource);
        m_result.metExpectations = metExpectations(m_request.project, report.status);
        return std::move(m_result);
    }

private:
    void measure(const Job& job)
    {
        OutputCheck check = outputCheckOf(m_request.project, job.program.get());
        if (!m_request.tracePath.empty()) {
            check.addOutput(m_request.tracePath);
            checkWritable(m_request.tracePath);
        }
        const std::vector<Output> outputs = checkedOutputs(job, m_request.saveAs, check);
        timeHostToHost(job);
        append(m_result.report.diagnostics, writeOutputs(outputs));
        timeOnDevice(job);
        if (!m_request.measuresDevice)
            return;
        m_context.onStage("measuring the device's peak and its transfers");
        try {
            m_result.rates = measureRates(m_device, m_runner, m_runOptions);
        } catch (const Error& error) {
            throwIfStopped(m_runOptions.stop);
            m_result.report.diagnostics.push_back(
                {{}, Severity::Warning, fmt::format("the device's own rates were not measured: {}", error.what())});
        }
    }

    /// Runs the job, and gives `take` each report. The first failure ends the benchmark.
    void repeat(const Job& job, std::string_view stage, uint64_t warmUps, const std::function<void()>& prepare,
                const std::function<void(Report&, bool isWarmUp)>& take)
    {
        constexpr uint64_t fewest = 5;
        constexpr uint64_t most = 100;
        Stopwatch watch;
        const auto wantsMore = [&](uint64_t done) {
            return m_request.repetitions != 0 ? done < m_request.repetitions
                                              : done < fewest || (done < most && watch.ms() < 1000);
        };
        for (uint64_t run = 0; run < warmUps || wantsMore(run - warmUps); ++run) {
            watch = run == warmUps ? Stopwatch() : watch;
            m_context.onStage(run < warmUps ? "warming up"
                                            : fmt::format("timing {}, run {}", stage, run - warmUps + 1));
            prepare();
            Report report = m_runner.execute(job, m_device, m_runOptions);
            if (report.status != Status::Ok) {
                m_result = {std::move(report)};
                throw Error(m_result.report.status, fmt::format("run {} failed, so there are no timings.", run + 1));
            }
            take(report, run < warmUps);
        }
    }

    void timeHostToHost(const Job& job)
    {
        Report& last = m_result.report;
        Timings once = last.timings;
        std::vector<Timings> all;
        repeat(
            job, "from host to host", m_request.warmUps, [&] { renewInputs(job.plan); },
            [&](Report& report, bool isWarmUp) {
                once.buildMs += report.timings.buildMs;
                once.firstLaunchMs += report.timings.firstLaunchMs;
                if (!isWarmUp)
                    all.push_back(report.timings);
                report.use(last.workarounds);
                last = std::move(report);
            });
        for (const auto& [spread, time] :
             {std::pair(&m_result.upload, &Timings::uploadMs), std::pair(&m_result.kernel, &Timings::kernelMs),
              std::pair(&m_result.download, &Timings::downloadMs), std::pair(&m_result.total, &Timings::totalMs)}) {
            std::vector<double> samples;
            std::ranges::transform(all, std::back_inserter(samples), time);
            *spread = Spread::of(std::move(samples));
            once.*time = spread->median;
        }
        last.timings = once;
    }

    void timeOnDevice(const Job& job)
    {
        const uint64_t sets = Rotation::setsFor(job.plan, m_device, m_result.kernel.median);
        Rotation::Copies copies(m_runner.allocator());
        const Rotation rotation(job, m_device, sets, copies);
        std::vector<double> samples;
        std::map<std::string, std::vector<double>> byKernel;
        repeat(
            rotation.job(), "the kernels alone", std::min<uint64_t>(m_request.warmUps, 1), [] {},
            [&](const Report& report, bool isWarmUp) {
                if (isWarmUp)
                    return;
                samples.push_back(rotation.kernelMsOf(report));
                m_result.kernelBytes = report.kernelBytes() / sets;
                m_result.kernels = rotation.totalsOf(report);
                for (const auto& [kernel, total] : m_result.kernels)
                    byKernel[kernel].push_back(total.ms);
            });
        for (auto& [kernel, total] : m_result.kernels)
            total.ms = Spread::of(byKernel[kernel]).median;
        m_result.onDevice = Spread::of(std::move(samples));
        m_result.sets = sets;
        m_result.mayBeCached = sets * bytesOf(job.plan) < 100 * limits::MiB;
    }

    const Device& m_device;
    const BenchmarkRequest& m_request;
    const TaskContext& m_context;
    Runner& m_runner;
    RunOptions m_runOptions;
    BenchmarkResult m_result;
};

Json spreadJson(const Spread& spread)
{
    return {{"median", spread.median}, {"min", spread.least}, {"max", spread.greatest}};
}

Json gigabytes(std::optional<double> rate)
{
    return rate ? Json(*rate / 1e9) : Json();
}

void addFigures(const BenchmarkResult& result, Json& json)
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
    for (const auto& [kernel, total] : result.kernels)
        json["on_device"]["by_kernel_ms"][kernel] = total.ms;
    json["peak_gb_per_s"] = result.rates ? gigabytes(result.rates->peak) : Json();
    Json& transfers = json["transfers"] = Json::array();
    for (const TransferRate& rate : result.rates.value_or(DeviceRates{}).transfers)
        transfers.push_back({{"mode", memoryModeNames.at(static_cast<size_t>(rate.mode))},
                             {"pin_bytes", rate.pin.count},
                             {"upload_gb_per_s", gigabytes(rate.upload)},
                             {"download_gb_per_s", gigabytes(rate.download)}});
}

} // namespace

bool BenchmarkResult::isZeroCopy() const
{
    return report.bytesUploaded + report.bytesDownloaded == 0 &&
           std::ranges::count(report.placements, MemoryMode::ZeroCopy, &Placement::mode) > 0;
}

BenchmarkResult runTask(const BenchmarkRequest& request, const TaskContext& context)
{
    return Benchmarker(request, context).measure();
}

Json toJson(const BenchmarkResult& result)
{
    Json json = runJson(result.report, {{"expectations_met", result.metExpectations}});
    if (result.report.status == Status::Ok)
        addFigures(result, json);
    return taskJson(result.report, json);
}

std::string bandwidthText(const BenchmarkResult& result)
{
    std::string text = rateText(result.bandwidth());
    const double peak = result.rates ? result.rates->peak : 0;
    if (peak > 0)
        text += fmt::format(", {} of the measured peak of {}", shareText(result.bandwidth(), peak), rateText(peak));
    text += ", assuming that each launch touches all its data once.";
    if (result.mayBeCached)
        text += " The data is small enough to stay in the device's cache, so this rate may be too high.";
    return text;
}

} // namespace kernlathe
