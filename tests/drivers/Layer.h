#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>

/// What the tests' OpenCL layers share.
namespace layer {

/// The calls below this layer.
extern const cl_icd_dispatch* real;

/// Each layer defines it, to put its own calls in place of the real ones.
void intercept(cl_icd_dispatch& calls);

/// Answers a clGet*Info call.
cl_int answer(const void* bytes, size_t size, size_t room, void* to, size_t* written);

} // namespace layer
