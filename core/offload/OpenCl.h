#pragma once

#include "core/model/Device.h"

// Calls newer than 1.1 are made only where the device has them.
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 110
#define CL_HPP_ENABLE_EXCEPTIONS
#include <CL/opencl.hpp>

namespace kernlathe {

/// "CL_OUT_OF_RESOURCES", or the number where it has no name.
std::string errorName(cl_int code);

/// The Error for a failed call. `activity` is what was being done: "uploading 'photo'".
Error driverError(const cl::Error& failure, std::string_view activity);

/// The devices of all platforms, in the loader's order.
std::vector<cl::Device> allDevices();

Device describe(const cl::Device& device);

/// A device with its context and queue.
struct Session {
    explicit Session(int position);

    cl::Device device;
    Device facts;
    cl::Context context;
    cl::CommandQueue queue;
    std::array<cl::CommandQueue, 3> lanes; ///< See Lane.
};

} // namespace kernlathe
