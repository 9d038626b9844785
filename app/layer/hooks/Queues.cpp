// Every queue gets profiling, and the program is not shown that.

#include "app/layer/Hooks.h"

#include <cstring>

namespace kernlathe::layer {
namespace {

/// `make` takes whether to add profiling.
cl_command_queue addQueue(cl_command_queue_properties wanted, std::vector<cl_queue_properties> list,
                          const std::function<cl_command_queue(bool)>& make)
{
    const bool mayAdd = (wanted & (CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_ON_DEVICE)) == 0;
    cl_command_queue profiled = mayAdd ? make(true) : nullptr;
    cl_command_queue queue = profiled ? profiled : make(false);
    Process& process = Process::get();
    if (queue)
        process.objects.addQueue(
            queue, {++process.folder.counter(&spool::Counters::queues), profiled != nullptr, std::move(list)});
    return queue;
}

cl_command_queue CL_API_CALL createQueue(cl_context context, cl_device_id device, cl_command_queue_properties wanted,
                                         cl_int* error)
{
    return addQueue(wanted, {}, [&](bool profiles) {
        return below(context).clCreateCommandQueue(context, device, wanted | (profiles ? CL_QUEUE_PROFILING_ENABLE : 0),
                                                   error);
    });
}

cl_command_queue CL_API_CALL createQueueWithProperties(cl_context context, cl_device_id device,
                                                       const cl_queue_properties* given, cl_int* error)
{
    std::vector<cl_queue_properties> list;
    std::vector<cl_queue_properties> profiled{CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE};
    cl_command_queue_properties wanted = 0;
    for (const cl_queue_properties* each = given; each && *each != 0; each += 2) {
        list.insert(list.end(), each, each + 2);
        if (*each == CL_QUEUE_PROPERTIES)
            wanted = each[1];
        else
            profiled.insert(profiled.end(), each, each + 2);
    }
    if (given)
        list.push_back(0);
    profiled[1] |= wanted;
    profiled.push_back(0);
    return addQueue(wanted, std::move(list), [&](bool profiles) {
        return below(context).clCreateCommandQueueWithProperties(context, device, profiles ? profiled.data() : given,
                                                                 error);
    });
}

cl_int CL_API_CALL getQueueInfo(cl_command_queue handle, cl_command_queue_info what, size_t room, void* answer,
                                size_t* size)
{
    const cl_icd_dispatch& driver = below(handle);
    const Objects::Queue queue = Process::get().objects.queueOf(handle);
    if (queue.hidesProfiling && what == CL_QUEUE_PROPERTIES_ARRAY &&
        driver.clGetCommandQueueInfo(handle, what, 0, nullptr, nullptr) == CL_SUCCESS) {
        const size_t bytes = queue.properties.size() * sizeof(cl_queue_properties);
        if (answer && room < bytes)
            return CL_INVALID_VALUE;
        if (answer && bytes > 0)
            std::memcpy(answer, queue.properties.data(), bytes);
        if (size)
            *size = bytes;
        return CL_SUCCESS;
    }
    const cl_int result = driver.clGetCommandQueueInfo(handle, what, room, answer, size);
    if (queue.hidesProfiling && what == CL_QUEUE_PROPERTIES && result == CL_SUCCESS && answer)
        *static_cast<cl_command_queue_properties*>(answer) &= ~cl_command_queue_properties{CL_QUEUE_PROFILING_ENABLE};
    return result;
}

cl_int CL_API_CALL getProfilingInfo(cl_event event, cl_profiling_info what, size_t room, void* answer, size_t* size)
{
    auto* queue = ask<cl_command_queue>(&cl_icd_dispatch::clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE);
    if (Process::get().objects.queueOf(queue).hidesProfiling)
        return CL_PROFILING_INFO_NOT_AVAILABLE;
    return below(event).clGetEventProfilingInfo(event, what, room, answer, size);
}

} // namespace

void hookQueues(Hooks& hooks)
{
    hooks.set(&cl_icd_dispatch::clCreateCommandQueue, createQueue);
    hooks.set(&cl_icd_dispatch::clCreateCommandQueueWithProperties, createQueueWithProperties);
    hooks.set(&cl_icd_dispatch::clGetCommandQueueInfo, getQueueInfo);
    hooks.set(&cl_icd_dispatch::clGetEventProfilingInfo, getProfilingInfo);
}

} // namespace kernlathe::layer
