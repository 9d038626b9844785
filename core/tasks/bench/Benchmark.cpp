#include "core/tasks/bench/Benchmark.h"

#include "core/formats/DataWriter.h"
#include "core/tasks/Repetition.h"

#include <fmt/core.h>

namespace kernlathe {
namespace {

class Benchmarker {
public:
    Benchmarker(const Device& device, const BenchmarkRequest& request, Runner& runner, RunOptions runOptions,
                const std::function<void(const std::string&)>& onStage)
        : m_device(device), m_request(request), m_runner(runner), m_runOptions(std::move(runOptions)),
          m_onStage(onStage)
    {
    }

    Benchmark measure(const Project& project)
    {
        Wanted wanted{.allOutputs = true};
        for (const auto& [name, path] : m_request.saveAs)
            wanted.names.insert(name);
        Report& report = m_result.report;
        if (const std::optional<Job> job = m_runner.plan(project, m_device, wanted, report, m_runOptions)) {
            const Diagnostics ofTheSource = report.diagnostics;
            reporting(report, [&] { measure(*job); });
            merge(report.diagnostics, ofTheSource);
        }
        return std::move(m_result);
    }

private:
    void measure(const Job& job)
    {
        const std::vector<Output> outputs = checkedOutputs(job, m_request.saveAs);
        m_runOptions.progress = {};
        timeHostToHost(job);
        append(m_result.report.diagnostics, writeOutputs(outputs));
        timeOnDevice(job);
        if (!m_request.measuresDevice)
            return;
        m_onStage("measuring the device's peak and its transfers");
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
            m_onStage(run < warmUps ? "warming up" : fmt::format("timing {}, run {}", stage, run - warmUps + 1));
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
        const Rotation rotation(job, m_device, sets);
        std::vector<double> samples;
        repeat(
            rotation.job(), "the kernels alone", std::min<uint64_t>(m_request.warmUps, 1), [] {},
            [&](const Report& report, bool isWarmUp) {
                if (!isWarmUp)
                    samples.push_back(rotation.kernelMsOf(report));
                m_result.kernelBytes = report.kernelBytes / sets;
            });
        m_result.onDevice = Spread::of(std::move(samples));
        m_result.sets = sets;
        m_result.mayBeCached = sets * bytesOf(job.plan) < 100 * limits::MiB;
    }

    const Device& m_device;
    const BenchmarkRequest& m_request;
    Runner& m_runner;
    RunOptions m_runOptions;
    const std::function<void(const std::string&)>& m_onStage;
    Benchmark m_result;
};

} // namespace

bool Benchmark::isZeroCopy() const
{
    return report.bytesUploaded + report.bytesDownloaded == 0 &&
           std::ranges::count(report.placements, MemoryMode::ZeroCopy, &Placement::mode) > 0;
}

Benchmark benchmark(const Project& project, const Device& device, const BenchmarkRequest& request, Runner& runner,
                    const RunOptions& runOptions, const std::function<void(const std::string&)>& onStage)
{
    return Benchmarker(device, request, runner, runOptions, onStage).measure(project);
}

std::string bandwidthText(const Benchmark& result)
{
    std::string text = rateText(result.bandwidth());
    const double peak = result.rates ? result.rates->peak : 0;
    if (peak > 0)
        text += fmt::format(", {} of the measured peak of {}", shareText(result.bandwidth(), peak), rateText(peak));
    text += ", if each launch touches all its data once.";
    if (result.mayBeCached)
        text += " So little data may stay in a cache.";
    return text;
}

} // namespace kernlathe
