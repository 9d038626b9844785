// The arguments of kernels, and the objects that they can be.

#include "app/layer/Hooks.h"

#include <utility>

namespace kernlathe::layer {
namespace {

void noteArgument(cl_kernel handle, cl_uint index, size_t size, const void* value, bool isSharedPointer)
{
    const std::shared_ptr<Kernel> kernel = Process::get().programs.kernelOf(handle);
    if (kernel && index < kernel->arguments.size())
        kernel->arguments[index] = {{true, size, value ? std::string(static_cast<const char*>(value), size) : ""},
                                    isSharedPointer};
}

cl_int CL_API_CALL setArgument(cl_kernel kernel, cl_uint index, size_t size, const void* value)
{
    const cl_int result = below(kernel).clSetKernelArg(kernel, index, size, value);
    if (result == CL_SUCCESS)
        noteArgument(kernel, index, size, value, false);
    return result;
}

cl_int CL_API_CALL setSharedPointer(cl_kernel kernel, cl_uint index, const void* pointer)
{
    const cl_int result = below(kernel).clSetKernelArgSVMPointer(kernel, index, pointer);
    if (result == CL_SUCCESS)
        noteArgument(kernel, index, sizeof pointer, static_cast<const void*>(&pointer), true);
    return result;
}

cl_int CL_API_CALL setExecutionInfo(cl_kernel handle, cl_kernel_exec_info what, size_t size, const void* value)
{
    const cl_int result = below(handle).clSetKernelExecInfo(handle, what, size, value);
    const std::shared_ptr<Kernel> kernel = Process::get().programs.kernelOf(handle);
    if (result == CL_SUCCESS && kernel && what == CL_KERNEL_EXEC_INFO_SVM_PTRS)
        kernel->reachesOtherMemory = size > 0;
    return result;
}

void* CL_API_CALL allocateShared(cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment)
{
    void* start = below(context).clSVMAlloc(context, flags, size, alignment);
    if (start)
        Process::get().objects.addShared(start, size, (flags & CL_MEM_SVM_FINE_GRAIN_BUFFER) != 0);
    return start;
}

void CL_API_CALL freeShared(cl_context context, void* start)
{
    Process::get().objects.removeShared(start);
    below(context).clSVMFree(context, start);
}

using EventCallback = void(CL_CALLBACK*)(cl_event, cl_int, void*);

cl_int CL_API_CALL setEventCallback(cl_event event, cl_int status, EventCallback callback, void* data)
{
    using Own = std::pair<EventCallback, void*>;
    const EventCallback marked = [](cl_event reached, cl_int now, void* given) {
        const std::unique_ptr<Own> own(static_cast<Own*>(given));
        const bool before = std::exchange(Keeper::isInCallback, true);
        own->first(reached, now, own->second);
        Keeper::isInCallback = before;
    };
    auto* own = new Own(callback, data);
    const cl_int result = below(event).clSetEventCallback(event, status, callback ? marked : nullptr, own);
    if (result != CL_SUCCESS)
        delete own;
    return result;
}

/// For a function that makes memory or a sampler.
template <auto Entry>
void hookMaker(Hooks& hooks)
{
    hooks.set(Entry, [](auto owner, auto... rest) {
        auto* made = (below(owner).*Entry)(owner, rest...);
        if (made)
            Process::get().objects.add(made);
        return made;
    });
}

template <auto... Entries>
void hookMakers(Hooks& hooks)
{
    (hookMaker<Entries>(hooks), ...);
}

} // namespace

void hookArguments(Hooks& hooks)
{
    using Table = cl_icd_dispatch;
    hooks.set(&Table::clSetKernelArg, setArgument);
    hooks.set(&Table::clSetKernelArgSVMPointer, setSharedPointer);
    hooks.set(&Table::clSetKernelExecInfo, setExecutionInfo);
    hooks.set(&Table::clSVMAlloc, allocateShared);
    hooks.set(&Table::clSVMFree, freeShared);
    hooks.set(&Table::clSetEventCallback, setEventCallback);
    hookMakers<&Table::clCreateBuffer, &Table::clCreateBufferWithProperties, &Table::clCreateSubBuffer,
               &Table::clCreateImage, &Table::clCreateImageWithProperties, &Table::clCreateImage2D,
               &Table::clCreateImage3D, &Table::clCreatePipe, &Table::clCreateFromGLBuffer,
               &Table::clCreateFromGLTexture, &Table::clCreateSampler, &Table::clCreateSamplerWithProperties>(hooks);
}

} // namespace kernlathe::layer
