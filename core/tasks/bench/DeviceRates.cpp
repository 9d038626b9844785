#include "core/tasks/bench/DeviceRates.h"

#include "core/base/Files.h"
#include "core/compat/Recovery.h"
#include "core/statistics/Spread.h"
#include "core/tasks/Repetition.h"

#include <fmt/core.h>

#include <bit>

namespace kernlathe {
namespace {

constexpr const char* ratesSource = R"(
kernel void noise(global uint4* to) { to[get_global_id(0)] = ((uint)get_global_id(0) + (uint4)(1, 2, 3, 4)) * 2654435761u; }
kernel void copy4(global const uint4* from, global uint4* to) { to[get_global_id(0)] = from[get_global_id(0)]; }
kernel void copy16(global const uint16* from, global uint16* to) { to[get_global_id(0)] = from[get_global_id(0)]; }
)";

// Zeros can be faster to move than real data.
constexpr const char* peakProject = R"(
data.a = { type = "uint4", count = "bytes / 16" }
data.b = { like = "a" }
step = [
    { kernel = "noise", global = "a.count", args = { to = "a" } },
    { repeat = 5, steps = [
        { kernel = "copy4", global = "a.count", args = { from = "a", to = "b" } },
        { kernel = "copy16", global = "a.count / 4", args = { from = "a", to = "b" } }] }])";

constexpr const char* transferProject = R"(
data.a = { type = "ulong", count = "bytes / 8", random = { seed = 1 } }
data.b = { like = "a", overwritten = true }
step = [{ kernel = "copy4", global = 1, args = { from = "a", to = "b" } }])";

class RateMeter {
public:
    RateMeter(const Device& device, Runner& runner, const RunOptions& runOptions)
        : m_device(device), m_runner(runner),
          m_runOptions{.stop = runOptions.stop, .switches = runOptions.switches, .choice = Choice{}}
    {
    }

    void measurePeak(DeviceRates& rates)
    {
        // A simulator would take minutes over the largest size.
        constexpr double longestMs = 100;
        const uint64_t room = std::bit_floor(std::min(m_device.allocationBytes, m_device.globalBytes / 4));
        for (const uint64_t size : {64 * limits::KiB, 4 * limits::MiB, Rotation::bytes / 2}) {
            if (rates.peak > 0 && (size > room || 2 * static_cast<double>(size) / rates.peak * 1000 > longestMs * 4))
                return;
            rates = {0, {size}};
            for (const Span& span : run(jobOf(peakProject, rates.copied, {})).spans) {
                if (span.name.starts_with("copy"))
                    rates.peak = std::max(rates.peak, perSecond(2 * size, span.ms));
            }
        }
    }

    void measureTransfers(DeviceRates& rates)
    {
        rates.moved = {std::min({64 * limits::MiB, m_device.allocationBytes, m_device.globalBytes / 4}) / 16 * 16};
        Job job = jobOf(transferProject, rates.moved, {{"b"}});
        for (const auto& [mode, pin] :
             {std::pair(MemoryMode::Pageable, uint64_t{0}), std::pair(MemoryMode::Pinned, 128 * limits::KiB),
              std::pair(MemoryMode::Pinned, limits::MiB), std::pair(MemoryMode::Pinned, 16 * limits::MiB),
              std::pair(MemoryMode::Pinned, uint64_t{0})}) {
            for (Data& data : job.plan.data) {
                data.mode = mode;
                data.pin = {pin};
            }
            // Under pin-limit, several of these sizes come out as the same route.
            const TransferRate rate = rateOf(job);
            if (std::ranges::none_of(rates.transfers, [&](const TransferRate& known) {
                    return known.mode == rate.mode && known.pin == rate.pin;
                }))
                rates.transfers.push_back(rate);
        }
        if (m_device.sharesHostMemory)
            rates.transfers.push_back({MemoryMode::ZeroCopy});
    }

private:
    TransferRate rateOf(const Job& job)
    {
        constexpr int repetitions = 5;
        const Placement route = run(job).placements.at(0);
        std::vector<double> up;
        std::vector<double> down;
        for (const Stopwatch watch; std::ssize(up) < repetitions && (up.empty() || watch.ms() < 500);) {
            renewInputs(job.plan);
            const Report report = run(job);
            up.push_back(perSecond(report.bytesUploaded, report.timings.uploadMs));
            down.push_back(perSecond(report.bytesDownloaded, report.timings.downloadMs));
        }
        return {route.mode, route.window, Spread::of(up).median, Spread::of(down).median};
    }

    Job jobOf(std::string_view toml, Bytes size, const Wanted& wanted)
    {
        Project project = parseProject(
            fmt::format("format = 1\nprogram.sources = ['kernlathe-rates.cl']\nparams.bytes = {}{}", size.count, toml),
            "");
        project.unsaved[canonicalPath("kernlathe-rates.cl")] = ratesSource;
        Report report;
        Job job;
        reporting(report, [&] { job = m_projects.plan(project, m_device, wanted, report, m_runOptions); });
        throwIfFailed(report);
        return job;
    }

    Report run(const Job& job)
    {
        Report report = m_runner.execute(job, m_device, m_runOptions);
        throwIfFailed(report);
        return report;
    }

    const Device& m_device;
    Runner& m_runner;
    RunOptions m_runOptions;
    ProjectRunner m_projects{m_runner}; ///< Its own, so that the user's data stays cached.
};

} // namespace

DeviceRates measureRates(const Device& device, Runner& runner, const RunOptions& runOptions)
{
    DeviceRates rates;
    RateMeter meter(device, runner, runOptions);
    meter.measurePeak(rates);
    // A loop of transfers is exactly what hangs such a driver.
    if (runner.diagnose(device).hangWarning.empty())
        meter.measureTransfers(rates);
    return rates;
}

std::string rateText(double bytesPerSecond)
{
    const auto [unit, name] = bytesPerSecond >= 999.5e9   ? std::pair(1e12, "TB")
                              : bytesPerSecond >= 999.5e6 ? std::pair(1e9, "GB")
                                                          : std::pair(1e6, "MB");
    return fmt::format("{:.3g} {}/s", bytesPerSecond / unit, name);
}

std::string shareText(double rate, double peak)
{
    const double percent = 100 * rate / peak;
    return fmt::format("{:.{}f}%", percent, percent < 1 ? 2 : 0);
}

std::string routeText(const TransferRate& rate)
{
    const std::string_view mode = memoryModeNames.at(static_cast<size_t>(rate.mode));
    const uint64_t pin = rate.pin.count;
    if (rate.mode != MemoryMode::Pinned)
        return std::string(mode);
    if (pin == 0)
        return "pinned whole";
    return pin % limits::MiB == 0 ? fmt::format("pin of {} MiB", pin / limits::MiB)
                                  : fmt::format("pin of {} KiB", pin / limits::KiB);
}

} // namespace kernlathe
