// An OpenCL layer that acts as NVIDIA's driver may: it gives the handle of a deleted buffer to the next one, and only
// then calls the old one's destructor callback. It suits programs whose buffers have one size and no first contents.

#include "tests/drivers/Layer.h"

#include <functional>
#include <utility>

namespace {

cl_mem deleted = nullptr;
std::function<void()> callback;
std::function<void()> due;

} // namespace

void layer::intercept(cl_icd_dispatch& calls)
{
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
}
