#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl_icd.h>

#include <string>
#include <type_traits>

namespace kernlathe::layer {

/// The functions below the layer, for an object of OpenCL.
const cl_icd_dispatch& below(const void* handle);

/// Asks a function such as clGetMemObjectInfo. The answer is zero or empty if that fails.
template <typename T, typename Function, typename Handle>
T ask(Function cl_icd_dispatch::* function, Handle handle, cl_uint what)
{
    T answer{};
    if constexpr (std::is_same_v<T, std::string>) {
        size_t size = 0;
        (below(handle).*function)(handle, what, 0, nullptr, &size);
        answer.resize(size);
        (below(handle).*function)(handle, what, size, answer.data(), nullptr);
        answer.resize(std::min(size, answer.find('\0')));
    } else {
        // NOLINTNEXTLINE(bugprone-sizeof-expression): a handle is a pointer.
        (below(handle).*function)(handle, what, sizeof(T), static_cast<void*>(&answer), nullptr);
    }
    return answer;
}

} // namespace kernlathe::layer
