// An OpenCL layer that acts as NVIDIA's driver may: it gives the handle of a deleted buffer to the next one, and only
// then calls the old one's destructor callback. It suits programs whose buffers have one size and no first contents.

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>

#include <algorithm>
#include <cstring>
#include <functional>
#include <utility>

namespace {

const cl_icd_dispatch* real = nullptr;
cl_mem deleted = nullptr;
std::function<void()> callback;
std::function<void()> due;

} // namespace

cl_int clGetLayerInfo(cl_layer_info, size_t, void* to, size_t* written)
{
    if (to)
        *static_cast<cl_layer_api_version*>(to) = CL_LAYER_API_VERSION_100;
    if (written)
        *written = sizeof(cl_layer_api_version);
    return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch* target, cl_uint* ownEntries, const cl_icd_dispatch** own)
{
    static cl_icd_dispatch calls{};
    *ownEntries = std::min<cl_uint>(entries, sizeof calls / sizeof(void*));
    std::memcpy(&calls, target, *ownEntries * sizeof(void*));
    real = target;
    calls.clCreateBuffer = [](cl_context context, cl_mem_flags flags, size_t size, void* host, cl_int* problem) {
        if (!deleted || host)
            return real->clCreateBuffer(context, flags, size, host, problem);
        if (problem)
            *problem = CL_SUCCESS;
        return std::exchange(deleted, nullptr);
    };
    calls.clSetMemObjectDestructorCallback = [](cl_mem memory, void (*function)(cl_mem, void*), void* data) {
        callback = [=] { function(memory, data); };
        return CL_SUCCESS;
    };
    calls.clReleaseMemObject = [](cl_mem memory) {
        deleted = memory;
        due = std::exchange(callback, {});
        return CL_SUCCESS;
    };
    calls.clSetKernelArg = [](cl_kernel kernel, cl_uint index, size_t size, const void* value) {
        if (due)
            std::exchange(due, {})();
        return real->clSetKernelArg(kernel, index, size, value);
    };
    *own = &calls;
    return CL_SUCCESS;
}
