#include "tests/drivers/faulty/Faults.h"

#include <chrono>
#include <cstdlib>
#include <cstring>
#include <map>
#include <set>
#include <thread>
#include <vector>

namespace layer {
namespace {

size_t occurrences(const std::string& text, const std::string& part)
{
    size_t count = 0;
    for (size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1))
        ++count;
    return count;
}

struct ProgramFacts {
    std::map<cl_program, std::string> sources;
    std::map<cl_program, std::string> logs;
    std::map<cl_program, int> binaryBits;
    std::set<cl_kernel> doomed;
};

ProgramFacts& programs()
{
    static ProgramFacts all;
    return all;
}

/// pack: structs are laid out with no alignment above this.
cl_program fromSource(cl_context context, cl_uint count, const char** texts, const size_t* sizes, cl_int* problem)
{
    std::string source = setting("pack").empty() ? "" : "#pragma pack(" + setting("pack") + ")\n";
    for (cl_uint i = 0; i < count; ++i)
        source.append(texts[i], sizes && sizes[i] != 0 ? sizes[i] : std::strlen(texts[i]));
    const char* whole = source.c_str();
    cl_program program = real->clCreateProgramWithSource(context, 1, &whole, nullptr, problem);
    programs().sources[program] = source;
    programs().binaryBits.erase(program);
    return program;
}

/// Bitcode holds its target's name at any bit, each letter as two groups of six.
int bitsOfSpir(const unsigned char* bytes, size_t size)
{
    std::string bits;
    for (size_t i = 0; i < 8 * size; ++i)
        bits += static_cast<char>('0' + (bytes[i / 8] >> i % 8 & 1));
    std::string wanted;
    for (const char letter : std::string("spir64")) {
        const int groups = (letter & 31) | 32 | letter >> 5 << 6;
        for (int i = 0; i < 12; ++i)
            wanted += static_cast<char>('0' + (groups >> i & 1));
    }
    return bits.find(wanted) != std::string::npos ? 64 : 32;
}

/// spir: the only width that is taken. spir_symptom: "call", "crash" or "wrong"; otherwise the binary is invalid.
cl_program fromBinary(cl_context context, cl_uint count, const cl_device_id* devices, const size_t* sizes,
                      const unsigned char** binaries, cl_int* results, cl_int* problem)
{
    const int bits = bitsOfSpir(binaries[0], sizes[0]);
    trace(bits == 64 ? "spir64" : "spir32");
    if (number("spir", bits) != static_cast<uint64_t>(bits) && setting("spir_symptom").empty())
        return refuse<cl_program>(CL_INVALID_BINARY, problem);
    cl_program program = real->clCreateProgramWithBinary(context, count, devices, sizes, binaries, results, problem);
    programs().sources.erase(program);
    programs().binaryBits[program] = bits;
    return program;
}

bool isWrongBinary(cl_program program)
{
    const auto bits = programs().binaryBits.find(program);
    return bits != programs().binaryBits.end() && number("spir", bits->second) != static_cast<uint64_t>(bits->second);
}

/// logic_symptom: "hang", "error" or "crash"; otherwise memory runs away, up to 3 GiB.
std::string exhaustCompiler()
{
    const std::string symptom = setting("logic_symptom");
    if (symptom == "hang")
        hang();
    if (symptom == "crash")
        std::abort();
    std::vector<std::string> leak;
    while (symptom != "error" && leak.size() < 384) {
        leak.emplace_back(8 << 20, 'x');
        std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
    return "Error: internal error.";
}

/// logic: a source with more &&, ||, / and % than this exhausts the compiler.
/// rejects: "double" without its pragma, plain "inline", "variadic" macros, or "images" below OpenCL C 3.0.
std::string objectionTo(const std::string& source, const std::string& options)
{
    const auto has = [&](const char* part) { return occurrences(source, part); };
    if (has("&&") + has("||") + has(" / ") + has(" % ") > number("logic") && setting("logic_at").empty())
        return exhaustCompiler();
    const std::string rejected = setting("rejects");
    if (rejected == "double" && has("double") > 0 && has("cl_khr_fp64 : enable") == 0)
        return "1:1:1: error: use of type 'double' requires cl_khr_fp64 extension to be enabled";
    if (rejected == "inline" && has("inline") > has("static inline"))
        return "lld: error: undefined hidden symbol: twice";
    if (rejected == "variadic" && has("...") > 0)
        return "<kernel>:1:17: error: variadic macros not supported in OpenCL";
    if (rejected == "images" && has("read_image") > 0 && occurrences(options, "CL3.0") == 0)
        return "error: input.cl:1:1: use of undeclared identifier 'read_imageui'";
    return "";
}

cl_int build(cl_program program, cl_uint count, const cl_device_id* devices, const char* given,
             void (*notify)(cl_program, void*), void* data)
{
    trace("build");
    std::string options = given ? given : "";
    if (isOld() && occurrences(options, "-cl-std=CL1.2") + occurrences(options, "-cl-kernel-arg-info") > 0)
        return CL_INVALID_BUILD_OPTIONS;
    if (const size_t at = options.find("-cl-intel-greater-than-4GB-buffer-required"); at != std::string::npos) {
        trace("large");
        options.erase(at);
    }
    std::string& log = programs().logs[program] = objectionTo(programs().sources[program], options);
    if (isWrongBinary(program) && setting("spir_symptom") == "crash")
        std::abort();
    if (isWrongBinary(program) && setting("spir_symptom") == "call")
        log = "IGILTargetLowering::Call(): unhandled function call!";
    return log.empty() ? real->clBuildProgram(program, count, devices, options.c_str(), notify, data)
                       : CL_BUILD_PROGRAM_FAILURE;
}

cl_int buildInfo(cl_program program, cl_device_id device, cl_program_build_info question, size_t room, void* to,
                 size_t* written)
{
    const std::string& log = programs().logs[program];
    return question == CL_PROGRAM_BUILD_LOG && !log.empty()
               ? answer(log.c_str(), log.size() + 1, room, to, written)
               : real->clGetProgramBuildInfo(program, device, question, room, to, written);
}

// Launches.

/// struct: values of more bytes are refused, and of more than twice that crash the launch; with struct_symptom=wrong
/// they lose their end instead. struct_only: values of just that size crash the launch.
cl_int setArgument(cl_kernel kernel, cl_uint index, size_t size, const void* value)
{
    const bool isTooLarge = value && size > number("struct");
    if (isTooLarge && setting("struct_symptom") == "wrong") {
        std::string bytes(static_cast<const char*>(value), number("struct"));
        bytes.resize(size);
        return real->clSetKernelArg(kernel, index, size, bytes.data());
    }
    if (isTooLarge && size <= 2 * number("struct"))
        return CL_INVALID_ARG_SIZE;
    if (isTooLarge || (value && size == number("struct_only")))
        programs().doomed.insert(kernel);
    return real->clSetKernelArg(kernel, index, size, value);
}

/// hang_launch: a context's launches after so many never end. logic_at=launch: the compiler runs only now.
cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset, const size_t* global,
              const size_t* local, cl_uint count, const cl_event* after, cl_event* event)
{
    trace("launch");
    if (programs().doomed.contains(kernel))
        std::abort();
    if (++counts().launches > number("hang_launch"))
        hang();
    cl_program program = nullptr;
    real->clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof(cl_program), static_cast<void*>(&program), nullptr);
    if (setting("logic_at") == "launch" && occurrences(programs().sources[program], "&&") > number("logic"))
        exhaustCompiler();
    if (isWrongBinary(program))
        return real->clEnqueueMarkerWithWaitList(queue, count, after, event);
    return real->clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, count, after, event);
}

/// clock: event times are too short by this factor; with 0 there are none.
cl_int profilingInfo(cl_event event, cl_profiling_info question, size_t room, void* to, size_t* written)
{
    if (number("clock") == 0)
        return CL_PROFILING_INFO_NOT_AVAILABLE;
    const cl_int result = real->clGetEventProfilingInfo(event, question, room, to, written);
    if (result == CL_SUCCESS && to)
        *static_cast<cl_ulong*>(to) /= number("clock", 1);
    return result;
}

} // namespace

void limitPrograms(cl_icd_dispatch& calls)
{
    calls.clCreateProgramWithSource = fromSource;
    calls.clCreateProgramWithBinary = fromBinary;
    calls.clBuildProgram = build;
    calls.clGetProgramBuildInfo = buildInfo;
    calls.clSetKernelArg = setArgument;
    calls.clEnqueueNDRangeKernel = launch;
    calls.clGetEventProfilingInfo = profilingInfo;
}

} // namespace layer
