#include "tests/drivers/faulty/Faults.h"

#include <csignal>
#include <map>
#include <random>
#include <set>

namespace layer {
namespace {

struct BufferFacts {
    std::set<cl_mem> unmappable;
    std::set<cl_mem> unbacked;
    std::map<const void*, size_t> spoilt;
    std::minstd_rand chance{7};
    uint64_t largePins = 0;
};

BufferFacts& buffers()
{
    static BufferFacts all;
    return all;
}

/// pin: pins of more bytes fail, in `pin_percent` of cases, after `pin_grace` have worked. pin_symptom: "map" or
/// "wrong"; otherwise the buffer is refused.
/// allocation: larger buffers need Intel's flag. lazy: larger buffers fail only when they are first used.
/// kill: the process is killed at that many of its large pins, as if from outside.
cl_mem createBuffer(cl_context context, cl_mem_flags flags, size_t size, void* host, cl_int* problem)
{
    constexpr cl_mem_flags unrestricted = 1 << 23;
    if (size > number("allocation") && (flags & unrestricted) == 0)
        return refuse<cl_mem>(CL_INVALID_BUFFER_SIZE, problem);
    BufferFacts& all = buffers();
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
    if (++counts().transfers > number("hang"))
        hang();
}

/// Through a spoilt pin, only the bytes within the limit arrive.
size_t arriving(const void* host, size_t size)
{
    const auto spoilt = buffers().spoilt.find(host);
    return spoilt != buffers().spoilt.end() && (spoilt->second + 63) / 64 == (size + 63) / 64 ? number("pin") : size;
}

cl_int writeBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t size, const void* from,
                   cl_uint count, const cl_event* after, cl_event* event)
{
    countTransfer();
    if (buffers().unbacked.contains(buffer))
        return CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return real->clEnqueueWriteBuffer(queue, buffer, blocks, offset, arriving(from, size), from, count, after, event);
}

/// stale: a context's downloads after so many transfers bring nothing back.
cl_int readBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t size, void* to,
                  cl_uint count, const cl_event* after, cl_event* event)
{
    countTransfer();
    if (counts().transfers > number("stale"))
        return real->clEnqueueMarkerWithWaitList(queue, count, after, event);
    return real->clEnqueueReadBuffer(queue, buffer, blocks, offset, arriving(to, size), to, count, after, event);
}

void* mapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, cl_map_flags flags, size_t offset, size_t size,
                cl_uint count, const cl_event* after, cl_event* event, cl_int* problem)
{
    if (buffers().unmappable.contains(buffer))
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
        buffers().spoilt.erase(host);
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

} // namespace

void limitMemory(cl_icd_dispatch& calls)
{
    calls.clCreateBuffer = createBuffer;
    calls.clReleaseMemObject = releaseMemory;
    calls.clEnqueueWriteBuffer = writeBuffer;
    calls.clEnqueueReadBuffer = readBuffer;
    calls.clEnqueueMapBuffer = mapBuffer;
    calls.clEnqueueFillBuffer = fillBuffer;
}

} // namespace layer
