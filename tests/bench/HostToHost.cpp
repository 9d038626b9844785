// Times sepia on 7680x4320 RGB, and a Gaussian on as many gray pixels, from host memory to host memory, beside plain
// host code and the bus's own limit. Usage: bench-host-to-host [DEVICE [CHECKOUT]]

#include "core/base/Files.h"
#include "core/base/Parallel.h"
#include "core/base/Refuse.h"
#include "core/base/Stopwatch.h"
#include "core/compat/DeviceChoice.h"
#include "core/offload/Pins.h"
#include "core/platform/SharedMemory.h"
#include "core/runner/ProjectRunner.h"
#include "core/statistics/Spread.h"
#include "core/tasks/Repetition.h"

#include <kernlathe/Offload.h>

#include <algorithm>
#include <cstring>
#include <random>

using namespace kernlathe;

namespace {

constexpr int64_t width = 7680;
constexpr int64_t height = 4320;
constexpr uint64_t pixels = width * height;
constexpr uint64_t size = 3 * pixels;
constexpr int warmUps = 2;
constexpr int repetitions = 21;

void fillWithNoise(const Memory& memory, uint64_t round)
{
    std::byte* image = memory.data();
    forBlocks(memory.size() / 8, 1 << 18, [&](uint64_t word, uint64_t end) {
        std::mt19937_64 random(round * size + word);
        for (; word < end; ++word) {
            const uint64_t bits = random();
            std::memcpy(image + 8 * word, &bits, 8);
        }
    });
}

void verifySepia(const std::byte* input, const std::byte* output)
{
    static constexpr std::array<std::array<int, 3>, 3> thousandths{{{393, 769, 189}, {349, 686, 168}, {272, 534, 131}}};
    forBlocks(size, 3 << 18, [&](uint64_t i, uint64_t end) {
        for (; i < end; ++i) {
            int sum = 0;
            for (size_t colour = 0; colour < 3; ++colour)
                sum += thousandths[i % 3][colour] * static_cast<int>(input[i - i % 3 + colour]);
            if (std::abs(std::min(sum / 1000, 255) - static_cast<int>(output[i])) > 1)
                throw Error(Status::Mismatch, fmt::format("byte {} of the output is wrong.", i));
        }
    });
}

void verifyGauss(const std::byte* input, const std::byte* output)
{
    static constexpr std::array weights{1, 4, 6, 4, 1};
    forBlocks(pixels, 1 << 18, [&](uint64_t i, uint64_t end) {
        for (; i < end; ++i) {
            int sum = 128;
            for (int64_t tap = 0; tap < 25; ++tap) {
                const auto x = std::clamp<int64_t>(static_cast<int64_t>(i) % width + tap % 5 - 2, 0, width - 1);
                const auto y = std::clamp<int64_t>(static_cast<int64_t>(i) / width + tap / 5 - 2, 0, height - 1);
                sum += weights[tap % 5] * weights[tap / 5] * static_cast<int>(input[y * width + x]);
            }
            if (sum >> 8 != static_cast<int>(output[i]))
                throw Error(Status::Mismatch, fmt::format("byte {} of the Gaussian is wrong.", i));
        }
    });
}

/// One way from an input to an output.
struct Way {
    std::string name;
    MemoryPtr input;
    MemoryPtr output;
    std::function<double()> run; ///< Returns the time that the executor reports, if there is one.
    void (*verify)(const std::byte*, const std::byte*) = verifySepia; ///< Null for a ceiling.
    std::vector<double> wall;
    std::vector<double> inner;

    void timeOnce(int round)
    {
        fillWithNoise(*input, round);
        input->touch();
        const Stopwatch watch;
        const double innerMs = run();
        if (round >= warmUps) {
            wall.push_back(watch.ms());
            inner.push_back(innerMs);
        }
        if (verify)
            verify(input->data(), output->data());
    }
};

int positionHere(const Device& wanted)
{
    const std::vector<Device> all = listDevices();
    return static_cast<int>(std::ranges::find(all, wanted.name, &Device::name) - all.begin());
}

/// What a user would write: ordinary memory, a blocking write, a launch and a blocking read.
Way plainHost(const Session& session, const std::string& source)
{
    const cl::Program program(session.context, source);
    program.build("-cl-std=CL1.2");
    cl::Kernel kernel(program, "sepia");
    const cl::Buffer src(session.context, CL_MEM_READ_ONLY, size);
    const cl::Buffer dst(session.context, CL_MEM_WRITE_ONLY, size);
    kernel.setArg(0, src);
    kernel.setArg(1, dst);
    const MemoryPtr input = allocateOnHeap(size);
    const MemoryPtr output = allocateOnHeap(size);
    return {"Plain host code", input, output, [=, &session] {
                session.queue.enqueueWriteBuffer(src, CL_TRUE, 0, size, input->data());
                session.queue.enqueueNDRangeKernel(kernel, cl::NullRange, {pixels});
                session.queue.enqueueReadBuffer(dst, CL_TRUE, 0, size, output->data());
                return 0.0;
            }};
}

/// An upload and a download of pinned memory at once, with no kernel.
Way ceiling(const Session& session, uint64_t bytes)
{
    const auto input = std::make_shared<Pin>(session, allocateShared(bytes));
    const auto output = std::make_shared<Pin>(session, allocateShared(bytes));
    return {"Ceiling", input->memory(), output->memory(),
            [=, &session, up = session.allocate(bytes), down = session.allocate(bytes)] {
                const auto& lanes = session.lanes;
                lanes[0].enqueueWriteBuffer(up, CL_FALSE, 0, bytes, input->memory()->data());
                lanes[0].flush();
                lanes[1].enqueueReadBuffer(down, CL_FALSE, 0, bytes, output->memory()->data());
                lanes[1].finish();
                lanes[0].finish();
                return 0.0;
            },
            nullptr};
}

/// The sepia example at this size.
Project sepiaExample(const std::string& checkout)
{
    Project project = loadProject(checkout + "/kernels/sepia/sepia.klathe");
    project.root.erase({"data", "src", "file"});
    project.root.set({"data", "src", "size"}, Value::typed("7680, 4320"));
    project.root.set({"data", "src", "fill"}, Value::ofSize(0));
    return project;
}

Project naturalProject(const std::string& checkout, const std::string& kernel, const std::string& stream)
{
    return parseProject(fmt::format(R"(format = 1
        program.sources = ["natural.cl"]
        data.src = {{ pixels = "{}", size = [7680, 4320], fill = 0 }}
        data.dst.like = "src"
        [[step]]
        kernel = "{}"
        stream = "{}"
        global = [7680, 4320]
        args = {{ src = "src", dst = "dst", width = 7680, height = 4320 }})",
                                    kernel == "sepia" ? "rgb8" : "gray8", kernel, stream),
                        checkout + "/tests/cases/natural.klathe");
}

Way throughWorker(const std::string& name, const Device& device, const Project& project)
{
    const auto runner = std::make_shared<Runner>();
    Report planning;
    const Job job = ProjectRunner(*runner).plan(project, device, {{"dst"}}, planning, {.choice = Choice{}});
    return {name, job.plan.data[0].initial, job.plan.data[1].result,
            [=] {
                const Report report = runner->execute(job, device);
                throwIfFailed(report);
                return report.timings.totalMs;
            },
            bytesOf(job.plan) == 2 * size ? verifySepia : verifyGauss};
}

/// Through the public library, on arrays that Kernlathe has not allocated, with the plain host code's kernel.
Way throughOffload(const Device& device, const std::string& source)
{
    const auto offload = std::make_shared<Offload>(device.name);
    const MemoryPtr input = allocateOnHeap(size);
    const MemoryPtr output = allocateOnHeap(size);
    return {"Offload, ordinary memory", input, output, [=] {
                const std::span<std::byte> from = input->bytes();
                const std::span<std::byte> to = output->bytes();
                return offload->run(source, "sepia", pixels, streamed(from), streamed(kernlathe::output(to)))
                    .timings.totalMs;
            }};
}

/// The first way is the ceiling. Each is held against it round by round.
void timeInTurns(std::vector<Way> ways)
{
    for (int round = 0; round < warmUps + repetitions; ++round) {
        for (Way& way : ways)
            way.timeOnce(round);
    }
    for (const Way& way : ways) {
        std::vector<double> ratios;
        std::ranges::transform(way.wall, ways[0].wall, std::back_inserter(ratios), std::divides());
        const Spread ms = Spread::of(way.wall);
        const double inner = Spread::of(way.inner).median;
        fmt::print("{:<30}{:7.3f} ms ({:.3f} to {:.3f}), {:.2f} x the ceiling{}\n", way.name, ms.median, ms.least,
                   ms.greatest, Spread::of(ratios).median, inner > 0 ? fmt::format(", total_ms {:.3f}", inner) : "");
    }
}

void compare(const std::string& deviceName, const std::string& checkout)
{
    const Device device = chooseDevice(Runner().listDevices(), deviceName);
    const Session session(positionHere(device));
    const std::string source = readSource(checkout + "/tests/cases/sepia.cl");
    const auto natural = [&](const std::string& kernel, const std::string& stream) {
        return throughWorker(fmt::format("Natural {}, stream {}", kernel, stream), device,
                             naturalProject(checkout, kernel, stream));
    };
    fmt::print("{}, driver {}: medians of {} verified runs, each on new input\n", device.name, device.driver,
               repetitions);
    timeInTurns({ceiling(session, size), natural("sepia", "auto"), natural("sepia", "off"), plainHost(session, source),
                 throughWorker("The example, with split", device, sepiaExample(checkout)),
                 throughOffload(device, source)});
    timeInTurns({ceiling(session, pixels), natural("gauss", "auto"), natural("gauss", "off")});
}

} // namespace

int main(int argc, char** argv)
{
    try {
        compare(argc > 1 ? argv[1] : "", argc > 2 ? argv[2] : KERNLATHE_SOURCE_DIR);
        return 0;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "error: %s\n", error.what());
        return 1;
    }
}
