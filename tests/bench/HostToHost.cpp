// Times sepia on 7680x4320 RGB from host memory to host memory: through the worker, and with plain blocking host code.
// Usage: bench-host-to-host [DEVICE [KERNEL.cl]]

#include "core/compat/DeviceChoice.h"
#include "core/model/Files.h"
#include "core/model/Parallel.h"
#include "core/model/Refuse.h"
#include "core/model/Stopwatch.h"
#include "core/offload/OpenCl.h"
#include "core/runner/Runner.h"

#include <algorithm>
#include <cstring>
#include <random>

using namespace kernlathe;

namespace {

constexpr uint64_t pixels = uint64_t{7680} * 4320;
constexpr uint64_t size = 3 * pixels;
constexpr int warmUps = 2;
constexpr int repetitions = 15;

void fillWithNoise(std::byte* image, uint64_t round)
{
    forBlocks(size / 8, 1 << 18, [&](uint64_t word, uint64_t end) {
        std::mt19937_64 random(round * size + word);
        for (; word < end; ++word) {
            const uint64_t bits = random();
            std::memcpy(image + 8 * word, &bits, 8);
        }
    });
}

void verify(const std::byte* input, const std::byte* output)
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

class Samples {
public:
    void add(int round, double ms)
    {
        if (round >= warmUps)
            m_ms.insert(std::ranges::upper_bound(m_ms, ms), ms);
    }

    double median() const { return m_ms.at(m_ms.size() / 2); }
    void print(std::string_view name) const
    {
        fmt::print("{:<28}{:8.3f} ms  ({:.3f} to {:.3f})\n", name, median(), m_ms.front(), m_ms.back());
    }

private:
    std::vector<double> m_ms;
};

/// What a user would write: ordinary memory, a blocking write, a launch and a blocking read.
class PlainHost {
public:
    PlainHost(const Device& wanted, const std::string& source) : m_session(positionOf(wanted))
    {
        const cl::Program program(m_session.context, source);
        program.build("-cl-std=CL1.2");
        m_kernel = cl::Kernel(program, "sepia");
        m_kernel.setArg(0, m_src);
        m_kernel.setArg(1, m_dst);
    }

    double timeOnce(uint64_t round)
    {
        fillWithNoise(m_input.data(), round);
        const Stopwatch watch;
        m_session.queue.enqueueWriteBuffer(m_src, CL_TRUE, 0, size, m_input.data());
        m_session.queue.enqueueNDRangeKernel(m_kernel, cl::NullRange, {pixels});
        m_session.queue.enqueueReadBuffer(m_dst, CL_TRUE, 0, size, m_output.data());
        const double ms = watch.ms();
        verify(m_input.data(), m_output.data());
        return ms;
    }

private:
    static int positionOf(const Device& wanted)
    {
        const std::vector<cl::Device> all = allDevices();
        return static_cast<int>(
            std::ranges::find(all, wanted.name, [](const cl::Device& each) { return describe(each).name; }) -
            all.begin());
    }

    Session m_session;
    cl::Buffer m_src{m_session.context, CL_MEM_READ_ONLY, size};
    cl::Buffer m_dst{m_session.context, CL_MEM_WRITE_ONLY, size};
    cl::Kernel m_kernel;
    std::vector<std::byte> m_input{size};
    std::vector<std::byte> m_output{size};
};

/// The same job as a project, in a worker of its own.
class ThroughWorker {
public:
    ThroughWorker(Device device, const std::string& source, bool isSplit) : m_device(std::move(device))
    {
        Project project = parseProject(R"(
            format = 1
            program.sources = []
            data.src = { pixels = "rgb8", size = [7680, 4320], fill = 0 }
            data.dst = { like = "src" }
            step = [{ kernel = "sepia", global = "src.count", args = { src = "src", dst = "dst" } }])",
                                       "");
        project.root.set({"program", "sources"}, Value::ofText(source));
        if (isSplit)
            project.root.set({"step", "0", "split", "by"}, Value::ofText("elements"));
        Report report;
        m_job = m_runner.plan(project, m_device, {{"dst"}}, report);
        throwIfFailed(report);
    }

    void timeOnce(int round)
    {
        Memory& input = *m_job->plan.data[0].initial;
        fillWithNoise(input.data(), round);
        input.touch();
        const Stopwatch watch;
        const Report report = m_runner.execute(*m_job, m_device);
        m_wall.add(round, watch.ms());
        throwIfFailed(report);
        verify(input.data(), report.outputs.at("dst").memory->data());
        m_upload.add(round, report.timings.uploadMs);
        m_kernel.add(round, report.timings.kernelMs);
        m_download.add(round, report.timings.downloadMs);
        m_total.add(round, report.timings.totalMs);
    }

    void print(std::string_view name, const Samples& plain) const
    {
        m_wall.print(name);
        fmt::print("    {:.2f} times as fast as plain host code; {:.2f} times the kernel's own time\n"
                   "    in the worker {:.3f} ms: upload {:.3f}, kernel {:.3f}, download {:.3f}\n",
                   plain.median() / m_wall.median(), m_wall.median() / m_kernel.median(), m_total.median(),
                   m_upload.median(), m_kernel.median(), m_download.median());
    }

private:
    static void throwIfFailed(const Report& report)
    {
        if (report.status != Status::Ok)
            throw Error(report.status, toString(report.diagnostics.back()));
    }

    Device m_device;
    Runner m_runner;
    std::optional<Job> m_job;
    Samples m_wall;
    Samples m_upload;
    Samples m_kernel;
    Samples m_download;
    Samples m_total;
};

void compare(const std::string& deviceName, const std::string& source)
{
    const Device device = chooseDevice(Runner().listDevices(), deviceName);
    PlainHost plainHost(device, readSource(source));
    ThroughWorker whole(device, source, false);
    ThroughWorker split(device, source, true);
    Samples plain;
    for (int round = 0; round < warmUps + repetitions; ++round) {
        plain.add(round, plainHost.timeOnce(round));
        whole.timeOnce(round);
        split.timeOnce(round);
    }
    fmt::print("{}, driver {}: medians of {} verified runs, each on new input\n", device.name, device.driver,
               repetitions);
    plain.print("Plain host code");
    whole.print("Kernlathe", plain);
    split.print("Kernlathe, with split", plain);
}

} // namespace

int main(int argc, char** argv)
{
    try {
        compare(argc > 1 ? argv[1] : "", argc > 2 ? argv[2] : KERNLATHE_SOURCE_DIR "/tests/cases/sepia.cl");
        return 0;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "error: %s\n", error.what());
        return 1;
    }
}
