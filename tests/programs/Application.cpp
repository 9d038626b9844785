// An OpenCL program for the tests to capture. Its argument names what it does, and it prints what it computes.

#define CL_HPP_TARGET_OPENCL_VERSION 300
#define CL_HPP_MINIMUM_OPENCL_VERSION 110
#define CL_HPP_ENABLE_EXCEPTIONS
#include <CL/opencl.hpp>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <map>
#include <numeric>
#include <sstream>
#include <thread>

namespace {

constexpr size_t count = 64;
constexpr size_t bytes = count * sizeof(int);
const char* const addSource = "#ifndef TIMES\n#define TIMES 1\n#endif\n"
                              "kernel void add(global int* a, int n) { a[get_global_id(0)] += TIMES * n; }\n"
                              "kernel void copy(global const int* from, global int* to)\n"
                              "{ to[get_global_id(0)] = from[get_global_id(0)] * 2; }\n";

std::string contentsOf(const std::string& path)
{
    return (std::ostringstream() << std::ifstream(path, std::ios::binary).rdbuf()).str();
}

cl::Device firstDevice()
{
    std::vector<cl::Device> devices;
    cl::Platform::getDefault().getDevices(CL_DEVICE_TYPE_ALL, &devices);
    return devices.at(0);
}

struct Host {
    cl::Device device = firstDevice();
    cl::Context context{device};
    cl::CommandQueue queue{context, device};

    cl::Program build(const std::string& source, const std::string& options = "") const
    {
        cl::Program program(context, source);
        program.build(options.c_str());
        return program;
    }

    /// It holds 0, 1, 2 and so on.
    cl::Buffer numbers(size_t length = count, cl_mem_flags flags = 0) const
    {
        std::vector<int> values(length);
        std::iota(values.begin(), values.end(), 0);
        return {context, flags | CL_MEM_COPY_HOST_PTR, length * sizeof(int), values.data()};
    }

    template <typename... Arguments>
    static cl::Kernel prepare(const cl::Program& program, const char* name, const Arguments&... arguments)
    {
        cl::Kernel kernel(program, name);
        cl_uint index = 0;
        (kernel.setArg(index++, arguments), ...);
        return kernel;
    }

    template <typename... Arguments>
    void launch(const cl::Program& program, const char* name, const Arguments&... arguments) const
    {
        queue.enqueueNDRangeKernel(prepare(program, name, arguments...), cl::NullRange, count);
    }

    void print(const cl::Buffer& buffer) const
    {
        std::vector<int> values(buffer.getInfo<CL_MEM_SIZE>() / sizeof(int));
        queue.enqueueReadBuffer(buffer, CL_TRUE, 0, values.size() * sizeof(int), values.data());
        std::cout << "sum " + std::to_string(std::accumulate(values.begin(), values.end(), int64_t{0})) + "\n"
                  << std::flush;
    }
};

void plain()
{
    const Host host;
    const cl::Program program = host.build(addSource, "-DTIMES=3");
    const cl::Buffer a = host.numbers();
    const cl::Buffer b = host.numbers();
    host.launch(program, "add", a, 1);
    host.launch(program, "add", a, 2);
    host.launch(program, "copy", a, b);
    host.print(b);
}

void arguments()
{
    struct Look {
        cl_char flag;
        cl_float2 at;
        cl_int steps[3]; // NOLINT(modernize-avoid-c-arrays): as in the kernel.
        cl_int bits;
    };
    const Host host;
    const cl::Program program = host.build(R"(
typedef struct { char flag; float2 at; int steps[3]; union { float f; int i; } bits; } Look;
kernel void mix_in(global int* out, global const int* none, local int* shared, Look look, ulong zero, ulong large,
                   float4 weights, constant int* table, global Look* looks, global float* nans)
{
    int i = get_global_id(0) - get_global_offset(0), own = get_local_id(0);
    shared[own] = table[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = shared[7 - own] + (none == 0) + look.flag + look.at.y * 10 + look.steps[2] + look.bits.i + zero +
             (large >> 60) + weights.w * 100 + get_global_offset(0) + as_int(nans[i]) % 1000;
    looks[i].steps[0] = i;
})");
    std::vector<unsigned char> junk(count * sizeof(Look), 0x11);
    std::vector<cl_uint> nans(count, 0x7f800123);
    const cl::Buffer out = host.numbers();
    const cl::Buffer table = host.numbers();
    const cl::Buffer looks(host.context, CL_MEM_COPY_HOST_PTR, junk.size(), junk.data());
    const cl::Buffer odd(host.context, CL_MEM_COPY_HOST_PTR, bytes, nans.data());
    host.queue.enqueueNDRangeKernel(Host::prepare(program, "mix_in", out, cl::Buffer(), cl::Local(8 * sizeof(int)),
                                                  Look{-3, {{0.1F, 2.5F}}, {1, 2, 3}, -1}, cl_ulong{0}, ~cl_ulong{0},
                                                  cl_float4{{0, -0.0F, 1e-40F, 0.7F}}, table, looks, odd),
                                    5, count, 8);
    host.print(out);
}

void memory()
{
    const Host host;
    const cl::Program program = host.build(addSource);
    const cl::Buffer out = host.numbers();
    host.launch(program, "copy", host.numbers(count, CL_MEM_HOST_NO_ACCESS), out);
    host.launch(program, "add", host.numbers(count, CL_MEM_HOST_WRITE_ONLY), 4);
    host.launch(program, "copy", out, out);

    alignas(4096) static std::array<int, count> own{};
    const cl::Buffer wrapped(host.context, CL_MEM_USE_HOST_PTR, bytes, own.data());
    const cl::Buffer mapped(host.context, CL_MEM_ALLOC_HOST_PTR, bytes);
    for (const cl::Buffer& buffer : {wrapped, mapped}) {
        void* start = host.queue.enqueueMapBuffer(buffer, CL_TRUE, CL_MAP_WRITE, 0, bytes);
        std::fill_n(static_cast<int*>(start), count, 7);
        host.queue.enqueueUnmapMemObject(buffer, start);
        host.launch(program, "add", buffer, 1);
        host.print(buffer);
    }
    host.print(out);
}

void subBuffers()
{
    const Host host;
    const cl::Program program = host.build(addSource);
    cl::Buffer pool = host.numbers(4096);
    const auto part = [&](size_t first, size_t length) {
        const cl_buffer_region region{first * sizeof(int), length * sizeof(int)};
        return pool.createSubBuffer(0, CL_BUFFER_CREATE_TYPE_REGION, &region);
    };
    const cl::Buffer second = part(1024, count);
    const cl::Buffer third = part(2048, count);
    host.launch(program, "copy", second, third);
    host.launch(program, "copy", pool, second);
    host.launch(program, "add", third, 5);
    host.print(pool);
}

void images()
{
    const Host host;
    const cl::Program program = host.build(R"(
kernel void shrink(read_only image2d_t from, sampler_t how, write_only image2d_t to)
{
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(to, at, read_imagef(from, how, convert_float2(at) / 3));
}
kernel void gather(read_only image2d_t picture, read_only image3d_t volume, global int* out)
{
    int i = get_global_id(0);
    out[i] = 255 * read_imagef(picture, (int2)(i % 8, i / 8)).x + read_imagei(volume, (int4)(i % 4, i / 4 % 4, i / 16, 0)).y;
})");
    std::vector<unsigned char> pixels(4 * count * 4);
    std::iota(pixels.begin(), pixels.end(), 0);
    const cl::Image2D from(host.context, CL_MEM_COPY_HOST_PTR | CL_MEM_HOST_NO_ACCESS, {CL_BGRA, CL_UNORM_INT8}, 16, 16,
                           0, pixels.data());
    const cl::Image2D to(host.context, CL_MEM_READ_WRITE, {CL_RGBA, CL_FLOAT}, 8, 8);
    const cl::Image3D volume(host.context, CL_MEM_COPY_HOST_PTR, {CL_RGBA, CL_SIGNED_INT16}, 4, 4, 4, 0, 0,
                             pixels.data());
    const cl::Sampler how(host.context, CL_TRUE, CL_ADDRESS_MIRRORED_REPEAT, CL_FILTER_LINEAR);
    const cl::Buffer out = host.numbers();
    host.queue.enqueueNDRangeKernel(Host::prepare(program, "shrink", from, how, to), cl::NullRange, {8, 8});
    host.launch(program, "gather", to, volume, out);
    host.print(out);
}

/// One header is gone once the program is built, and a macro names the other by its whole path.
void includes()
{
    namespace fs = std::filesystem;
    const Host host;
    const fs::path folder = fs::temp_directory_path() / ("kernlathe-includes-" + std::to_string(::getpid()));
    fs::create_directories(folder / "deep");
    std::ofstream(folder / "add.cl") << "#include \"deep/seven.h\"\n" << addSource;
    std::ofstream(folder / "deep/seven.h") << "#define TIMES 7\n";
    const cl::Program first = host.build("#include \"add.cl\"\n", "-I " + folder.string());
    fs::remove_all(folder);
    const cl::Program second = host.build(
        std::string("#define TEXT(x) #x\n#define PATH(x) TEXT(x)\n#include PATH(WHERE/nine.h)\n") + addSource,
        std::string("-DWHERE=") + std::getenv("HEADERS"));
    const cl::Buffer a = host.numbers();
    host.launch(first, "add", a, 1);
    host.launch(second, "add", a, 1);
    host.print(a);
}

void linked()
{
    const Host host;
    const cl::Program header(host.context, std::string("int scaled(int x);\n"));
    const cl::Program library(host.context, std::string("int scaled(int x) { return x * FACTOR; }\n"));
    const cl::Program user(host.context,
                           std::string("#include \"lib/scaled.h\"\nkernel void apply(global int* a) "
                                       "{ a[get_global_id(0)] = scaled(a[get_global_id(0)]) + FACTOR; }\n"));
    library.compile("-DFACTOR=5");
    const char* name = "lib/scaled.h";
    clCompileProgram(user(), 0, nullptr, "-DFACTOR=100", 1, &header(), &name, nullptr, nullptr);
    const cl::Buffer a = host.numbers();
    host.launch(cl::linkProgram(library, user), "apply", a);
    host.print(a);
}

/// It keeps its binary in cache.bin, and builds the source if that is missing or refused.
void cached()
{
    const Host host;
    const std::string saved = contentsOf("cache.bin");
    cl::Program program;
    try {
        program = cl::Program(host.context, {host.device}, {{saved.begin(), saved.end()}});
        program.build();
    } catch (const cl::Error&) {
        program = host.build(addSource, "-DTIMES=2");
        const std::vector<unsigned char> binary = program.getInfo<CL_PROGRAM_BINARIES>().at(0);
        std::ofstream("cache.bin", std::ios::binary) << std::string(binary.begin(), binary.end());
    }
    std::vector<cl::Kernel> kernels;
    program.createKernels(&kernels);
    const cl::Buffer a = host.numbers();
    for (cl::Kernel& kernel : kernels) {
        if (kernel.getInfo<CL_KERNEL_FUNCTION_NAME>() != "add")
            continue;
        kernel.setArg(0, a);
        kernel.setArg(1, 10);
        host.queue.enqueueNDRangeKernel(kernel, cl::NullRange, count);
    }
    host.print(a);
}

/// Two contexts, each with two threads that have a queue of their own and share a counter.
void threads()
{
    for (int round = 0; round < 2; ++round) {
        const Host host;
        const cl::Program program = host.build("kernel void tick(global int* a) { atomic_inc(a); }");
        const cl::Buffer a = host.numbers();
        const auto work = [&](const cl::CommandQueue& queue) {
            for (int i = 0; i < 3; ++i)
                queue.enqueueNDRangeKernel(Host::prepare(program, "tick", a), cl::NullRange, count);
            queue.finish();
        };
        std::thread other(work, cl::CommandQueue(host.context, host.device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE));
        work(host.queue);
        other.join();
        host.print(a);
    }
}

/// The child is forked once the layer is loaded, and then starts the program anew.
void children()
{
    plain();
    const pid_t child = ::fork();
    if (child == 0) {
        ::execl("/proc/self/exe", "application", "linked", nullptr);
        ::_exit(1);
    }
    ::waitpid(child, nullptr, 0);
}

/// Two programs take turns on one buffer, which the host also changes.
void pipeline()
{
    const Host host;
    const cl::Program once = host.build(addSource);
    const cl::Program often = host.build(addSource, "-DTIMES=1000 -cl-mad-enable");
    const cl::Program quirk = host.build("kernel void quirk(global int* a) {\n#ifdef POCL_DEVICE_ADDRESS_BITS\n"
                                         "a[get_global_id(0)] += get_global_id(0) == 9;\n#endif\n}");
    const cl::Buffer a = host.numbers();
    const cl::Buffer b = host.numbers();
    const int marker = -5;
    host.launch(once, "add", a, 1);
    host.queue.enqueueWriteBuffer(a, CL_TRUE, 3 * sizeof marker, sizeof marker, &marker);
    host.launch(often, "add", a, 1);
    host.launch(quirk, "quirk", a);
    host.queue.enqueueCopyBuffer(b, a, 0, 0, bytes);
    host.launch(once, "copy", a, b);
    host.print(b);
}

void failAtThirdLaunch(const std::string& body)
{
    const Host host;
    const cl::Program program = host.build("kernel void advance(volatile global int* a, int round) { " + body + " }");
    const cl::Buffer a = host.numbers();
    for (int round = 0; round < 4; ++round)
        host.launch(program, "advance", a, round);
    host.print(a);
}

/// One launch waits for a user event, one is enqueued from a callback, and one is refused.
void events()
{
    static const Host host;
    static const cl::Program program = host.build(addSource);
    static const cl::Buffer a = host.numbers();
    static std::atomic<bool> wasCalled = false;
    cl::UserEvent gate(host.context);
    const std::vector<cl::Event> gates{gate};
    cl::Event event;
    host.queue.enqueueNDRangeKernel(Host::prepare(program, "add", a, 1), cl::NullRange, count, cl::NullRange, &gates,
                                    &event);
    event.setCallback(CL_COMPLETE, [](cl_event, cl_int, void*) {
        host.launch(program, "add", a, 2);
        wasCalled = true;
    });
    gate.setStatus(CL_COMPLETE);
    event.wait();
    while (!wasCalled)
        std::this_thread::yield();
    const size_t tooMany = 1 << 30;
    cl_ulong time = 0;
    std::cout << clEnqueueNDRangeKernel(host.queue(), Host::prepare(program, "add", a, 3)(), 1, nullptr, &count,
                                        &tooMany, 0, nullptr, nullptr)
              << " " << host.queue.getInfo<CL_QUEUE_PROPERTIES>() << " "
              << clGetEventProfilingInfo(event(), CL_PROFILING_COMMAND_END, sizeof time, &time, nullptr) << "\n";
    host.print(a);
}

/// The second launch gets memory that holds a pointer.
void sharedMemory()
{
    const Host host;
    const cl::Program program = host.build(addSource);
    auto* start = static_cast<int*>(clSVMAlloc(host.context(), CL_MEM_READ_WRITE, 3 * bytes, 0));
    for (const bool holdsPointer : {false, true}) {
        host.queue.enqueueMapSVM(start, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 3 * bytes);
        std::iota(start, start + 3 * count, 0);
        if (holdsPointer)
            std::memcpy(start, static_cast<void*>(&start), sizeof(void*));
        host.queue.enqueueUnmapSVM(start);
        host.launch(program, "copy", start + 3, start + 2 * count - 1);
        host.queue.enqueueMapSVM(start, CL_TRUE, CL_MAP_READ, 3 * bytes);
        std::cout << start[2 * count] << "\n";
        host.queue.enqueueUnmapSVM(start);
    }
    host.queue.finish();
    clSVMFree(host.context(), start);
}

void spirv()
{
    const Host host;
    const std::string module = contentsOf("add.spv");
    const cl::Program program(clCreateProgramWithIL(host.context(), module.data(), module.size(), nullptr));
    program.build();
    const cl::Buffer a = host.numbers();
    host.launch(program, "add", a, 6);
    host.print(a);
}

void large()
{
    const Host host;
    const cl::Program program = host.build(addSource);
    const cl::Buffer a = host.numbers(1 << 20);
    const cl::Buffer b = host.numbers();
    host.launch(program, "add", a, 1);
    host.launch(program, "copy", b, b);
    host.print(a);
}

void temporaries()
{
    const Host host;
    const cl::Program program = host.build(addSource);
    for (int round = 0; round < 3; ++round) {
        const cl::Buffer a(host.context, CL_MEM_READ_WRITE, bytes);
        host.queue.enqueueFillBuffer(a, round, 0, bytes);
        host.launch(program, "add", a, 1);
        host.print(a);
    }
}

/// For the benchmark. It prints the microseconds of a launch, and its peak memory in KiB.
void many(int launches)
{
    const Host host;
    const cl::Buffer a = host.numbers();
    const cl::Kernel kernel = Host::prepare(host.build(addSource), "add", a, 1);
    std::chrono::steady_clock::time_point start;
    for (int i = 0; i <= launches; ++i) {
        host.queue.enqueueNDRangeKernel(kernel, cl::NullRange, 1);
        if (i % 1000 == 0)
            host.queue.finish();
        if (i == 0)
            start = std::chrono::steady_clock::now();
    }
    host.queue.finish();
    rusage usage{};
    ::getrusage(RUSAGE_SELF, &usage);
    std::cout << std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count() / launches
              << " " << usage.ru_maxrss << "\n";
}

} // namespace

int main(int argc, char** argv)
{
    const std::map<std::string, std::function<void()>> jobs{
        {"plain", plain},
        {"arguments", arguments},
        {"memory", memory},
        {"sub-buffers", subBuffers},
        {"images", images},
        {"includes", includes},
        {"linked", linked},
        {"cached", cached},
        {"threads", threads},
        {"children", children},
        {"pipeline", pipeline},
        {"events", events},
        {"svm", sharedMemory},
        {"spirv", spirv},
        {"large", large},
        {"temporaries", temporaries},
        {"crash", [] { failAtThirdLaunch("a[round == 2 ? 1L << 44 : get_global_id(0)] += 1;"); }},
        {"hang", [] { failAtThirdLaunch("do a[get_global_id(0)] += 1; while (round == 2);"); }},
        {"many", [&] { many(std::stoi(argv[argc - 1])); }}};
    try {
        jobs.at(argc > 1 ? argv[1] : "")();
    } catch (const cl::Error& error) {
        std::cout << error.what() << " answered " << error.err() << "\n";
        return 7;
    }
}
