// An OpenCL layer that acts out the faults of drivers that are not at hand, over a real runtime.
// FAULTS holds its settings, as "key=value;key=value". Each key is described where it is read.

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <iterator>
#include <map>
#include <random>
#include <set>
#include <sstream>
#include <string>
#include <thread>
#include <vector>

namespace {

const cl_icd_dispatch* real = nullptr;

std::string setting(const std::string& key)
{
    const char* all = std::getenv("FAULTS");
    std::istringstream entries(all ? all : "");
    const std::string start = key + "=";
    std::string value;
    for (std::string entry; std::getline(entries, entry, ';');)
        value = entry.starts_with(start) ? entry.substr(key.size() + 1) : value;
    return value;
}

uint64_t number(const std::string& key, uint64_t otherwise = UINT64_MAX)
{
    return setting(key).empty() ? otherwise : std::stoull(setting(key));
}

/// trace: a file that gets a line for each context, build and launch.
void trace(const char* line)
{
    if (const std::string path = setting("trace"); !path.empty())
        std::ofstream(path, std::ios::app) << line << '\n';
}

uint64_t timesTraced(const std::string& line)
{
    std::ifstream file(setting("trace"));
    return static_cast<uint64_t>(std::count(std::istream_iterator<std::string>(file), {}, line));
}

[[noreturn]] void hang()
{
    trace("hang");
    while (true)
        std::this_thread::sleep_for(std::chrono::seconds(1));
}

template <typename Result>
Result refuse(cl_int code, cl_int* problem)
{
    if (problem)
        *problem = code;
    return nullptr;
}

cl_int answer(const void* bytes, size_t size, size_t room, void* to, size_t* written)
{
    if (to && room < size)
        return CL_INVALID_VALUE;
    if (to)
        std::memcpy(to, bytes, size);
    if (written)
        *written = size;
    return CL_SUCCESS;
}

size_t occurrences(const std::string& text, const std::string& part)
{
    size_t count = 0;
    for (size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1))
        ++count;
    return count;
}

/// old=1: the runtime has OpenCL 1.1, and refuses all that is newer.
bool isOld()
{
    return setting("old") == "1";
}

struct State {
    std::map<cl_program, std::string> sources;
    std::map<cl_program, std::string> logs;
    std::map<cl_program, int> binaryBits;
    std::set<cl_kernel> doomed;
    std::set<cl_mem> unmappable;
    std::set<cl_mem> unbacked;
    std::map<const void*, size_t> spoilt;
    std::minstd_rand chance{7};
    uint64_t largePins = 0;
    uint64_t transfers = 0;
    uint64_t launches = 0;
};

State& state()
{
    static State all;
    return all;
}

// Identity: platform, platform_version, device, driver; gpu=1; bits; allocation; group, which is only said
// and not enforced.

cl_int platformInfo(cl_platform_id platform, cl_platform_info question, size_t room, void* to, size_t* written)
{
    std::string text = question == CL_PLATFORM_NAME ? setting("platform") : "";
    if (question == CL_PLATFORM_VERSION)
        text = isOld() ? "OpenCL 1.1 LINUX" : setting("platform_version");
    return text.empty() ? real->clGetPlatformInfo(platform, question, room, to, written)
                        : answer(text.c_str(), text.size() + 1, room, to, written);
}

cl_int deviceInfo(cl_device_id device, cl_device_info question, size_t room, void* to, size_t* written)
{
    const auto give = [&](auto value) { return answer(&value, sizeof value, room, to, written); };
    const std::map<cl_device_info, std::string> texts{{CL_DEVICE_NAME, setting("device")},
                                                      {CL_DRIVER_VERSION, setting("driver")},
                                                      {CL_DEVICE_VERSION, isOld() ? "OpenCL 1.1 " : ""},
                                                      {CL_DEVICE_OPENCL_C_VERSION, isOld() ? "OpenCL C 1.1 " : ""}};
    if (const auto text = texts.find(question); text != texts.end() && !text->second.empty())
        return answer(text->second.c_str(), text->second.size() + 1, room, to, written);
    if (isOld() && question > CL_DEVICE_OPENCL_C_VERSION)
        return CL_INVALID_VALUE;
    if (question == CL_DEVICE_TYPE && setting("gpu") == "1")
        return give(cl_device_type{CL_DEVICE_TYPE_GPU});
    if (question == CL_DEVICE_ADDRESS_BITS && !setting("bits").empty())
        return give(static_cast<cl_uint>(number("bits")));
    if (question == CL_DEVICE_MAX_MEM_ALLOC_SIZE && !setting("allocation").empty())
        return give(cl_ulong{number("allocation")});
    if (question == CL_DEVICE_MAX_WORK_GROUP_SIZE && !setting("group").empty())
        return give(size_t{number("group")});
    return real->clGetDeviceInfo(device, question, room, to, written);
}

cl_context createContext(const cl_context_properties* properties, cl_uint count, const cl_device_id* devices,
                         void (*notify)(const char*, const void*, size_t, void*), void* data, cl_int* problem)
{
    trace("context");
    state().transfers = state().launches = 0;
    return real->clCreateContext(properties, count, devices, notify, data, problem);
}

// Memory.

/// pin: pins of more bytes fail, in `pin_percent` of cases, after `pin_grace` have worked. pin_symptom: "map" or
/// "wrong"; otherwise the buffer is refused.
/// allocation: larger buffers need Intel's flag. lazy: larger buffers fail only when they are first used.
/// kill: the process is killed at that many of its large pins, as if from outside.
cl_mem createBuffer(cl_context context, cl_mem_flags flags, size_t size, void* host, cl_int* problem)
{
    constexpr cl_mem_flags unrestricted = 1 << 23;
    if (size > number("allocation") && (flags & unrestricted) == 0)
        return refuse<cl_mem>(CL_INVALID_BUFFER_SIZE, problem);
    State& all = state();
    const bool isPin = (flags & CL_MEM_USE_HOST_PTR) != 0;
    if (isPin && size % 64 != 0 && setting("gpu") == "1")
        trace("pin-of-odd-size");
    if (isPin && size > 4096 && !setting("kill").empty() && timesTraced("killed") < number("kill")) {
        trace("killed");
        std::raise(SIGKILL);
    }
    const bool fails = isPin && size > number("pin") && ++all.largePins > number("pin_grace", 0) &&
                       all.chance() % 100 < number("pin_percent", 100);
    if (fails && setting("pin_symptom").empty())
        return refuse<cl_mem>(CL_MEM_OBJECT_ALLOCATION_FAILURE, problem);
    cl_mem buffer = real->clCreateBuffer(context, flags & ~unrestricted, size, host, problem);
    all.unmappable.erase(buffer);
    all.unbacked.erase(buffer);
    if (fails && setting("pin_symptom") == "map")
        all.unmappable.insert(buffer);
    else if (isPin)
        all.spoilt[host] = fails ? size : 0;
    if (!isPin && size > number("lazy"))
        all.unbacked.insert(buffer);
    return buffer;
}

/// hang: a context's transfers after so many never end.
void countTransfer()
{
    if (++state().transfers > number("hang"))
        hang();
}

/// Through a spoilt pin, only the bytes within the limit arrive.
size_t arriving(const void* host, size_t size)
{
    const auto spoilt = state().spoilt.find(host);
    return spoilt != state().spoilt.end() && (spoilt->second + 63) / 64 == (size + 63) / 64 ? number("pin") : size;
}

cl_int writeBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t size, const void* from,
                   cl_uint count, const cl_event* after, cl_event* event)
{
    countTransfer();
    if (state().unbacked.contains(buffer))
        return CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return real->clEnqueueWriteBuffer(queue, buffer, blocks, offset, arriving(from, size), from, count, after, event);
}

/// stale: a context's downloads after so many transfers bring nothing back.
cl_int readBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t size, void* to,
                  cl_uint count, const cl_event* after, cl_event* event)
{
    countTransfer();
    if (state().transfers > number("stale"))
        return real->clEnqueueMarkerWithWaitList(queue, count, after, event);
    return real->clEnqueueReadBuffer(queue, buffer, blocks, offset, arriving(to, size), to, count, after, event);
}

void* mapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, cl_map_flags flags, size_t offset, size_t size,
                cl_uint count, const cl_event* after, cl_event* event, cl_int* problem)
{
    if (state().unmappable.contains(buffer))
        return refuse<void*>(CL_MAP_FAILURE, problem);
    return real->clEnqueueMapBuffer(queue, buffer, blocks, flags, offset, size, count, after, event, problem);
}

cl_int releaseMemory(cl_mem memory)
{
    cl_uint holders = 0;
    void* host = nullptr;
    real->clGetMemObjectInfo(memory, CL_MEM_REFERENCE_COUNT, sizeof holders, &holders, nullptr);
    real->clGetMemObjectInfo(memory, CL_MEM_HOST_PTR, sizeof host, static_cast<void*>(&host), nullptr);
    if (holders == 1)
        state().spoilt.erase(host);
    return real->clReleaseMemObject(memory);
}

/// fill: fills of so many bytes fail.
cl_int fillBuffer(cl_command_queue queue, cl_mem buffer, const void* pattern, size_t patternSize, size_t offset,
                  size_t size, cl_uint count, const cl_event* after, cl_event* event)
{
    if (isOld() || size >= number("fill"))
        return CL_INVALID_OPERATION;
    return real->clEnqueueFillBuffer(queue, buffer, pattern, patternSize, offset, size, count, after, event);
}

// Images.

/// images=read-3d: kernels can only read 3D images.
bool lacksImage(cl_mem_flags flags, cl_mem_object_type type)
{
    return setting("images") == "read-3d" && type == CL_MEM_OBJECT_IMAGE3D && (flags & CL_MEM_READ_ONLY) == 0;
}

/// images=no-array-copies: nothing is copied between a buffer and an array of 1D images.
bool refusesCopy(cl_mem image)
{
    cl_mem_object_type type = 0;
    real->clGetMemObjectInfo(image, CL_MEM_TYPE, sizeof type, &type, nullptr);
    return setting("images") == "no-array-copies" && type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
}

void limitImages(cl_icd_dispatch& calls)
{
    calls.clGetSupportedImageFormats = [](cl_context context, cl_mem_flags flags, cl_mem_object_type type, cl_uint room,
                                          cl_image_format* formats, cl_uint* count) {
        const cl_int result = real->clGetSupportedImageFormats(context, flags, type, room, formats, count);
        if (count && lacksImage(flags, type))
            *count = 0;
        return result;
    };
    calls.clCreateImage = [](cl_context context, cl_mem_flags flags, const cl_image_format* format,
                             const cl_image_desc* sides, void* host, cl_int* problem) {
        return lacksImage(flags, sides->image_type) ? refuse<cl_mem>(CL_IMAGE_FORMAT_NOT_SUPPORTED, problem)
                                                    : real->clCreateImage(context, flags, format, sides, host, problem);
    };
    calls.clEnqueueCopyBufferToImage = [](cl_command_queue queue, cl_mem buffer, cl_mem image, auto... rest) {
        return refusesCopy(image) ? CL_INVALID_VALUE : real->clEnqueueCopyBufferToImage(queue, buffer, image, rest...);
    };
    calls.clEnqueueCopyImageToBuffer = [](cl_command_queue queue, cl_mem image, auto... rest) {
        return refusesCopy(image) ? CL_INVALID_VALUE : real->clEnqueueCopyImageToBuffer(queue, image, rest...);
    };
}

// Programs.

/// pack: structs are laid out with no alignment above this.
cl_program fromSource(cl_context context, cl_uint count, const char** texts, const size_t* sizes, cl_int* problem)
{
    std::string source = setting("pack").empty() ? "" : "#pragma pack(" + setting("pack") + ")\n";
    for (cl_uint i = 0; i < count; ++i)
        source.append(texts[i], sizes && sizes[i] != 0 ? sizes[i] : std::strlen(texts[i]));
    const char* whole = source.c_str();
    cl_program program = real->clCreateProgramWithSource(context, 1, &whole, nullptr, problem);
    state().sources[program] = source;
    state().binaryBits.erase(program);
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
    state().sources.erase(program);
    state().binaryBits[program] = bits;
    return program;
}

bool isWrongBinary(cl_program program)
{
    const auto bits = state().binaryBits.find(program);
    return bits != state().binaryBits.end() && number("spir", bits->second) != static_cast<uint64_t>(bits->second);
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
    std::string& log = state().logs[program] = objectionTo(state().sources[program], options);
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
    const std::string& log = state().logs[program];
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
        state().doomed.insert(kernel);
    return real->clSetKernelArg(kernel, index, size, value);
}

/// hang_launch: a context's launches after so many never end. logic_at=launch: the compiler runs only now.
cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset, const size_t* global,
              const size_t* local, cl_uint count, const cl_event* after, cl_event* event)
{
    trace("launch");
    if (state().doomed.contains(kernel))
        std::abort();
    if (++state().launches > number("hang_launch"))
        hang();
    cl_program program = nullptr;
    real->clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof(cl_program), static_cast<void*>(&program), nullptr);
    if (setting("logic_at") == "launch" && occurrences(state().sources[program], "&&") > number("logic"))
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

void refuseNewerCalls(cl_icd_dispatch& calls)
{
    calls.clCreateImage = [](cl_context, cl_mem_flags, const cl_image_format*, const cl_image_desc*, void*,
                             cl_int* problem) { return refuse<cl_mem>(CL_INVALID_OPERATION, problem); };
    calls.clGetKernelArgInfo = [](cl_kernel, cl_uint, cl_kernel_arg_info, size_t, void*, size_t*) {
        return CL_INVALID_OPERATION;
    };
    calls.clRetainDevice = calls.clReleaseDevice = [](cl_device_id) { return CL_INVALID_OPERATION; };
    calls.clEnqueueMarkerWithWaitList = calls.clEnqueueBarrierWithWaitList =
        [](cl_command_queue, cl_uint, const cl_event*, cl_event*) { return CL_INVALID_OPERATION; };
    calls.clCreateCommandQueueWithProperties = [](cl_context, cl_device_id, const cl_queue_properties*,
                                                  cl_int* problem) {
        return refuse<cl_command_queue>(CL_INVALID_OPERATION, problem);
    };
}

} // namespace

cl_int clGetLayerInfo(cl_layer_info question, size_t room, void* to, size_t* written)
{
    const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    return question == CL_LAYER_API_VERSION ? answer(&version, sizeof version, room, to, written) : CL_INVALID_VALUE;
}

cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch* target, cl_uint* ownEntries, const cl_icd_dispatch** own)
{
    static cl_icd_dispatch calls{};
    *ownEntries = std::min<cl_uint>(entries, sizeof calls / sizeof(void*));
    std::memcpy(&calls, target, *ownEntries * sizeof(void*));
    real = target;
    calls.clGetPlatformInfo = platformInfo;
    calls.clGetDeviceInfo = deviceInfo;
    calls.clCreateContext = createContext;
    calls.clCreateBuffer = createBuffer;
    calls.clReleaseMemObject = releaseMemory;
    calls.clEnqueueWriteBuffer = writeBuffer;
    calls.clEnqueueReadBuffer = readBuffer;
    calls.clEnqueueMapBuffer = mapBuffer;
    calls.clEnqueueFillBuffer = fillBuffer;
    calls.clCreateProgramWithSource = fromSource;
    calls.clCreateProgramWithBinary = fromBinary;
    calls.clBuildProgram = build;
    calls.clGetProgramBuildInfo = buildInfo;
    calls.clSetKernelArg = setArgument;
    calls.clEnqueueNDRangeKernel = launch;
    calls.clGetEventProfilingInfo = profilingInfo;
    limitImages(calls);
    if (isOld())
        refuseNewerCalls(calls);
    *own = &calls;
    return CL_SUCCESS;
}
