// Launches, transfers, and the calls that wait for them.

#include "app/layer/Hooks.h"

#include <utility>

namespace kernlathe::layer {
namespace {

using Kind = spool::Enqueued::Kind;

/// The program gets a reference of its own.
void shareEvent(cl_event event, cl_event* wanted)
{
    if (event && wanted) {
        below(event).clRetainEvent(event);
        *wanted = event;
    }
}

std::vector<uint64_t> sizesAt(const size_t* sizes, cl_uint dimensions)
{
    return sizes && dimensions <= 3 ? std::vector<uint64_t>(sizes, sizes + dimensions) : std::vector<uint64_t>();
}

/// `enqueue` takes the place for the event.
template <typename Enqueue>
cl_int launchKernel(cl_command_queue queue, cl_kernel handle, spool::Launch launch, std::span<const cl_event> waitsFor,
                    cl_event* wanted, const Enqueue& enqueue)
{
    Process& process = Process::get();
    const std::shared_ptr<Kernel> kernel = process.programs.kernelOf(handle);
    launch.index = process.folder.counter(&spool::Counters::launches)++;
    launch.kernel = kernel ? kernel->name : "(unknown)";
    spool::Enqueued command{
        .name = launch.kernel, .index = launch.index, .global = launch.global, .local = launch.local};
    cl_int result = CL_SUCCESS;
    cl_event held = nullptr;
    const auto submit = [&] {
        const Timeline::Ticket ticket = process.timeline.begin(std::move(command), queue);
        cl_event event = nullptr;
        result = enqueue(&event);
        event = result == CL_SUCCESS ? event : nullptr;
        shareEvent(event, wanted);
        shareEvent(event, process.settings.keepsLaunches ? &held : nullptr);
        process.timeline.end(ticket, event, result);
        return held;
    };
    if (process.settings.keepsLaunches) {
        process.keeper.launch(std::move(launch), kernel.get(), queue, waitsFor, submit);
        process.timeline.collect();
    } else {
        submit();
    }
    if (held)
        below(held).clReleaseEvent(held);
    if (kernel && kernel->isReplaced && result == CL_SUCCESS)
        ++process.folder.counter(&spool::Counters::replaced);
    return result;
}

cl_int CL_API_CALL enqueueRange(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
                                const size_t* global, const size_t* local, cl_uint count, const cl_event* waitsFor,
                                cl_event* wanted)
{
    spool::Launch launch{.global = sizesAt(global, dimensions),
                         .local = sizesAt(local, dimensions),
                         .offset = sizesAt(offset, dimensions)};
    return launchKernel(queue, kernel, std::move(launch), {waitsFor, waitsFor ? count : 0}, wanted,
                        [&](cl_event* event) {
                            return below(queue).clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local,
                                                                       count, waitsFor, event);
                        });
}

cl_int CL_API_CALL enqueueTask(cl_command_queue queue, cl_kernel kernel, cl_uint count, const cl_event* waitsFor,
                               cl_event* wanted)
{
    return launchKernel(
        queue, kernel, {.global = {1}, .local = {1}}, {waitsFor, waitsFor ? count : 0}, wanted,
        [&](cl_event* event) { return below(queue).clEnqueueTask(queue, kernel, count, waitsFor, event); });
}

template <auto Entry>
void hookTransfer(Hooks& hooks, Kind kind, const char* name)
{
    // Each entry has its own instance of these.
    static const Kind ownKind = kind;
    static const char* const ownName = name;
    hooks.set(Entry, [](cl_command_queue queue, auto... rest) {
        std::tuple arguments(queue, rest...);
        cl_event event = nullptr;
        cl_event* wanted = std::exchange(std::get<cl_event*>(arguments), &event);
        Timeline& timeline = Process::get().timeline;
        const Timeline::Ticket ticket = timeline.begin({.kind = ownKind, .name = ownName}, queue);
        const auto result = std::apply(below(queue).*Entry, arguments);
        shareEvent(event, wanted);
        timeline.end(ticket, event, CL_INVALID_OPERATION);
        return result;
    });
}

cl_int CL_API_CALL finishQueue(cl_command_queue queue)
{
    const cl_int result = below(queue).clFinish(queue);
    Process::get().timeline.collect();
    return result;
}

cl_int CL_API_CALL waitForEvents(cl_uint count, const cl_event* events)
{
    const cl_int result = below(events && count > 0 ? events[0] : nullptr).clWaitForEvents(count, events);
    Process::get().timeline.collect();
    return result;
}

cl_event CL_API_CALL createUserEvent(cl_context context, cl_int* error)
{
    cl_event event = below(context).clCreateUserEvent(context, error);
    if (event)
        Process::get().objects.addUserEvent(event);
    return event;
}

cl_int CL_API_CALL setUserEventStatus(cl_event event, cl_int status)
{
    if (status <= CL_COMPLETE)
        Process::get().objects.removeUserEvent(event);
    return below(event).clSetUserEventStatus(event, status);
}

} // namespace

void hookCommands(Hooks& hooks)
{
    using Table = cl_icd_dispatch;
    hooks.set(&Table::clEnqueueNDRangeKernel, enqueueRange);
    hooks.set(&Table::clEnqueueTask, enqueueTask);
    hooks.set(&Table::clFinish, finishQueue);
    hooks.set(&Table::clWaitForEvents, waitForEvents);
    hooks.set(&Table::clCreateUserEvent, createUserEvent);
    hooks.set(&Table::clSetUserEventStatus, setUserEventStatus);
    hookTransfer<&Table::clEnqueueWriteBuffer>(hooks, Kind::Upload, "write buffer");
    hookTransfer<&Table::clEnqueueWriteBufferRect>(hooks, Kind::Upload, "write rectangle");
    hookTransfer<&Table::clEnqueueWriteImage>(hooks, Kind::Upload, "write image");
    hookTransfer<&Table::clEnqueueUnmapMemObject>(hooks, Kind::Upload, "unmap");
    hookTransfer<&Table::clEnqueueSVMUnmap>(hooks, Kind::Upload, "unmap SVM");
    hookTransfer<&Table::clEnqueueReadBuffer>(hooks, Kind::Download, "read buffer");
    hookTransfer<&Table::clEnqueueReadBufferRect>(hooks, Kind::Download, "read rectangle");
    hookTransfer<&Table::clEnqueueReadImage>(hooks, Kind::Download, "read image");
    hookTransfer<&Table::clEnqueueMapBuffer>(hooks, Kind::Download, "map buffer");
    hookTransfer<&Table::clEnqueueMapImage>(hooks, Kind::Download, "map image");
    hookTransfer<&Table::clEnqueueSVMMap>(hooks, Kind::Download, "map SVM");
    hookTransfer<&Table::clEnqueueCopyBuffer>(hooks, Kind::Copy, "copy buffer");
    hookTransfer<&Table::clEnqueueCopyBufferRect>(hooks, Kind::Copy, "copy rectangle");
    hookTransfer<&Table::clEnqueueCopyImage>(hooks, Kind::Copy, "copy image");
    hookTransfer<&Table::clEnqueueCopyImageToBuffer>(hooks, Kind::Copy, "copy image to buffer");
    hookTransfer<&Table::clEnqueueCopyBufferToImage>(hooks, Kind::Copy, "copy buffer to image");
    hookTransfer<&Table::clEnqueueFillBuffer>(hooks, Kind::Copy, "fill buffer");
    hookTransfer<&Table::clEnqueueFillImage>(hooks, Kind::Copy, "fill image");
    hookTransfer<&Table::clEnqueueSVMMemcpy>(hooks, Kind::Copy, "copy SVM");
    hookTransfer<&Table::clEnqueueSVMMemFill>(hooks, Kind::Copy, "fill SVM");
}

} // namespace kernlathe::layer
