// Measures the debugger and the check of all accesses: bench-debugging DEVICE [PROJECT...]
// For figures with a cold cache, set POCL_KERNEL_CACHE=0 or CUDA_CACHE_DISABLE=1.
#include "core/compat/DeviceChoice.h"
#include "core/tasks/Repetition.h"
#include "core/tasks/instrumented/DeviceFaults.h"
#include "core/tasks/trace/Trace.h"

#include <QCoreApplication>

#include <fmt/format.h>

#include <filesystem>

using namespace kernlathe;

namespace {

double medianOf(std::vector<double> times)
{
    std::ranges::sort(times);
    return times[times.size() / 2];
}

void measureClicks(const Device& device, const TaskContext& context)
{
    const Project project = loadProject(KERNLATHE_SOURCE_DIR "/tests/bench/blur.klathe");
    // The user has the picture before the click.
    throwIfFailed(context.projects.run(project, device, {.allWritten = true}));
    std::vector<double> times;
    for (uint64_t click = 0; click <= 10; ++click) {
        const Stopwatch watch;
        const TraceResult result =
            runTask(TraceRequest{project, device, WriterOfElement{"dst", {1900 - 7 * click, 1000 + click}}}, context);
        times.push_back(watch.ms());
        throwIfFailed(result.report);
    }
    fmt::print(
        "From a click on a 3x3 blur of 1920x1080 to its record: {:.0f} ms; the next ten pixels: median {:.0f} ms, "
        "worst {:.0f}\n",
        times[0], medianOf({times.begin() + 1, times.end()}), *std::max_element(times.begin() + 1, times.end()));
}

void measureCheck(const std::string& path, const Device& device, const TaskContext& context)
{
    Report report;
    Job plain = context.projects.plan(loadProject(path), device, {.allWritten = true}, report);
    plain.expectations.clear();
    plain.plan = inOnePiece(plain.plan, device);
    InstrumentedJob checked(plain, Instruments::Bounds, device, context);
    std::array<std::vector<double>, 4> times;
    for (int turn = 0; turn < 11; ++turn) {
        const Report without = context.runner().execute(plain, device);
        const Report& with = checked.run({});
        throwIfFailed(without);
        throwIfFailed(with);
        times[0].push_back(without.timings.totalMs);
        times[1].push_back(with.timings.totalMs);
        times[2].push_back(without.timings.kernelMs);
        times[3].push_back(with.timings.kernelMs);
    }
    const std::array ms{medianOf(times[0]), medianOf(times[1]), medianOf(times[2]), medianOf(times[3])};
    fmt::print("{:<14} run {:8.3f} ms, checked {:8.3f} ms ({:4.1f}x); kernels {:8.3f} ms, checked {:8.3f} ms "
               "({:4.1f}x); {} faults\n",
               std::filesystem::path(path).stem().string(), ms[0], ms[1], ms[1] / ms[0], ms[2], ms[3], ms[3] / ms[2],
               faultsOf(checked).faults.size());
}

} // namespace

int main(int argc, char** argv)
{
    const QCoreApplication application(argc, argv);
    try {
        Runner runner;
        ProjectRunner projects(runner);
        const TaskContext context{projects};
        const Device device = chooseDevice(runner.listDevices(), argc > 1 ? argv[1] : "");
        fmt::print("{}\n", device.name);
        measureClicks(device, context);
        measureCheck(KERNLATHE_SOURCE_DIR "/tests/bench/blur.klathe", device, context);
        for (int i = 2; i < argc; ++i)
            measureCheck(argv[i], device, context);
    } catch (const Error& error) {
        fmt::print(stderr, "{}\n", toString(error.diagnostic()));
        return 1;
    }
}
