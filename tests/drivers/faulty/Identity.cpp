#include "tests/drivers/faulty/Faults.h"

#include <map>

namespace layer {
namespace {

// Settings: platform, platform_version, device, driver; gpu=1; bits; allocation; group, which is only said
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
    counts() = {};
    return real->clCreateContext(properties, count, devices, notify, data, problem);
}

} // namespace

void changeIdentity(cl_icd_dispatch& calls)
{
    calls.clGetPlatformInfo = platformInfo;
    calls.clGetDeviceInfo = deviceInfo;
    calls.clCreateContext = createContext;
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

} // namespace layer
