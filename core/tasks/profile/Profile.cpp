#include "core/tasks/profile/Profile.h"

#include "core/base/Text.h"
#include "core/compat/BuildLog.h"
#include "core/model/Programs.h"
#include "core/tasks/ReportJson.h"
#include "core/tasks/bench/Benchmark.h"

#include <fmt/core.h>

#include <chrono>

namespace kernlathe {
namespace {

std::vector<LineProfile> linesOf(const Counts& counts)
{
    std::map<std::pair<std::string, int>, LineProfile> lines;
    std::map<const Site*, uint64_t> executions;
    for (const auto& [name, kernel] : counts.kernels) {
        for (const SiteCount& each : kernel.sites) {
            const Place& place = each.site->place;
            LineProfile& line = lines[{place.file, place.line}];
            line.place = {place.file, place.line};
            if (each.site->role != Site::Role::Copy)
                line.executions = std::max(line.executions, executions[each.site] += each.executions);
            line.globalBytes += each.bytesIn(AddressSpace::Global);
            line.localBytes += each.bytesIn(AddressSpace::Local);
            if (const std::optional<double> fit = each.sample.fit())
                line.fit = std::min(*fit, line.fit.value_or(1));
            line.isSampled = line.isSampled || kernel.isSampled;
        }
    }
    std::vector<LineProfile> sorted;
    std::ranges::transform(lines, std::back_inserter(sorted), [](const auto& entry) { return entry.second; });
    return sorted;
}

class Profiler {
public:
    Profiler(const ProfileRequest& request, const TaskContext& context, ProfileResult& result)
        : m_request(request), m_device(request.device),
          m_context{context.projects, context.quietOptions(), context.onStage}, m_result(result)
    {
    }

    void run(const KernelTotals& totals)
    {
        Report ofPlanning;
        const Job job =
            m_context.projects.plan(m_request.project, m_device, {.allOutputs = true}, ofPlanning, m_context.options);
        attempt("measuring the device's peaks", "the device's peaks were not measured",
                [&] { m_result.peaks = measurePeaks(m_device, m_context.runner(), m_context.options); });
        Counts counts;
        attempt("counting what each line does", "no line was counted and no access was looked at",
                [&] { counts = countSites(job, totals, m_device, m_context); });
        merge(m_result.report.diagnostics, counts.remarks);
        m_result.lines = linesOf(counts);
        listKernels(job, totals);
        for (KernelProfile& kernel : m_result.kernels) {
            const auto found = counts.kernels.find(kernel.name);
            const KernelCounts* own = found == counts.kernels.end() ? nullptr : &found->second;
            // What a function without instruments does is missing from the counts.
            judge(kernel, counts.program && counts.program->gaps.empty() ? own : nullptr, m_result.peaks, m_device);
            std::ranges::move(slowSpotsOf(kernel, own, m_result.peaks, m_device),
                              std::back_inserter(m_result.findings));
        }
        if (m_result.kernels.empty())
            return;
        if (const std::optional<SlowSpot> transfers = slowTransfers(m_result.report, m_result.kernels[0]))
            m_result.findings.push_back(*transfers);
    }

private:
    void attempt(const std::string& stage, std::string_view loss, const std::function<void()>& work)
    {
        m_context.onStage(stage);
        try {
            work();
        } catch (const Error& error) {
            throwIfStopped(m_context.options.stop);
            m_result.report.diagnostics.push_back(
                {error.place(), Severity::Warning, fmt::format("{}, because {}", loss, error.what())});
        }
    }

    /// NVIDIA's driver tells them in the log of a build, but not if it has cached the same PTX. So each build gets an
    /// empty kernel with a new name.
    std::map<std::string, uint64_t> registersOf(const Job& job) const
    {
        if (!m_device.has("cl_nv_compiler_options"))
            return {};
        std::map<std::string, uint64_t> registers;
        for (const Program* part : partsOf(*job.program)) {
            Program own = alone(*part);
            own.code = alone(own.code);
            Job build{{own.code}, std::make_shared<const Program>(own), job.switches};
            build.plan.code.options += " -cl-nv-verbose";
            if (build.plan.code.form == Code::Form::Source)
                build.plan.code.text += fmt::format("\n__kernel void kernlathe_{}(void) {{}}\n",
                                                    std::chrono::system_clock::now().time_since_epoch().count());
            for (const auto& [kernel, count] :
                 registersIn(m_context.runner().execute(build, m_device, m_context.options).buildLog))
                registers[qualifiedName(part->code.name, kernel)] = count;
        }
        return registers;
    }

    void listKernels(const Job& job, const KernelTotals& totals)
    {
        const std::map<std::string, uint64_t> registers = registersOf(job);
        double allMs = 0;
        for (const auto& [name, total] : totals)
            allMs += total.ms;
        for (const auto& [name, total] : totals) {
            const KernelLimits& limits = m_result.report.kernels[name];
            m_result.kernels.push_back({.name = name,
                                        .place = job.program->kernelNamed(name, {}).place,
                                        .total = total,
                                        .share = allMs > 0 ? total.ms / allMs : 1 / static_cast<double>(totals.size()),
                                        .privateBytes = limits.privateBytes,
                                        .localBytes = limits.localBytes + total.localBytes});
            if (registers.contains(name))
                m_result.kernels.back().registers = registers.at(name);
        }
        std::ranges::stable_sort(m_result.kernels, std::greater(), &KernelProfile::share);
    }

    const ProfileRequest& m_request;
    const Device& m_device;
    TaskContext m_context;
    ProfileResult& m_result;
};

template <typename T>
Json orNull(const std::optional<T>& value)
{
    return value ? Json(*value) : Json();
}

Json kernelJson(const KernelProfile& kernel)
{
    return {{"name", kernel.name},
            {"launches", kernel.total.launches},
            {"ms", kernel.total.ms},
            {"share", kernel.share},
            {"bound", boundNames.at(static_cast<size_t>(kernel.bound))},
            {"verdict", kernel.verdict},
            {"bytes", kernel.bytes},
            {"gb_per_s", kernel.bandwidth() / 1e9},
            {"flops", orNull(kernel.flops)},
            {"flops_stated", kernel.total.flops.has_value()},
            {"gflop_per_s", kernel.flops ? Json(kernel.flopRate() / 1e9) : Json()},
            {"private_bytes", kernel.privateBytes},
            {"local_bytes", kernel.localBytes},
            {"registers", orNull(kernel.registers)}};
}

} // namespace

ProfileResult runTask(const ProfileRequest& request, const TaskContext& given)
{
    const TaskContext context = given.withoutRewrites();
    BenchmarkResult timed = runTask(
        BenchmarkRequest{.project = request.project, .device = request.device, .warmUps = 1, .measuresDevice = false},
        context);
    ProfileResult result{std::move(timed.report)};
    if (result.report.status == Status::Ok)
        reporting(result.report, [&] { Profiler(request, context, result).run(timed.kernels); });
    return result;
}

Json toJson(const ProfileResult& result)
{
    Json json{{"kernels", Json::array()},
              {"lines", Json::array()},
              {"sampled", result.isSampled()},
              {"findings", Json::array()},
              {"peaks", Json()}};
    for (const KernelProfile& kernel : result.kernels)
        json["kernels"].push_back(kernelJson(kernel));
    for (const LineProfile& line : result.lines)
        json["lines"].push_back({{"file", line.place.file},
                                 {"line", line.place.line},
                                 {"executions", line.executions},
                                 {"global_bytes", line.globalBytes},
                                 {"local_bytes", line.localBytes},
                                 {"fit", orNull(line.fit)},
                                 {"sampled", line.isSampled}});
    for (const SlowSpot& spot : result.findings)
        json["findings"].push_back({{"id", spot.id},
                                    {"kernel", spot.kernel},
                                    {"file", spot.place.file},
                                    {"line", spot.place.line},
                                    {"message", spot.message()},
                                    {"basis", spot.basis()}});
    if (const std::optional<DevicePeaks>& peaks = result.peaks)
        json["peaks"] = {{"gb_per_s", peaks->bandwidth / 1e9},
                         {"gflop_per_s", peaks->flops / 1e9},
                         {"double_gflop_per_s", peaks->doubleFlops > 0 ? Json(peaks->doubleFlops / 1e9) : Json()},
                         {"launch_ms", peaks->launchMs}};
    return taskJson(result.report, runJson(result.report, json));
}

std::string toString(const DevicePeaks& peaks)
{
    const std::string floats = flopsText(peaks.flops) + " in floats";
    return peaks.doubleFlops > 0 ? fmt::format("{}, {} and {} in doubles", rateText(peaks.bandwidth), floats,
                                               flopsText(peaks.doubleFlops))
                                 : fmt::format("{} and {}", rateText(peaks.bandwidth), floats);
}

} // namespace kernlathe
