#pragma once

#include "core/model/Device.h"
#include "core/model/Report.h"

// Calls newer than 1.1 are made only where the device has them.
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 110
#define CL_HPP_ENABLE_EXCEPTIONS
#include "core/base/Memory.h"

#include <CL/opencl.hpp>

namespace kernlathe {

/// "CL_OUT_OF_RESOURCES", or the number where it has no name.
std::string errorName(cl_int code);

/// The Error for a failed call. `activity` is what was being done: "uploading 'photo'".
DriverError driverError(const cl::Error& failure, std::string_view activity);

/// The driver would not pin that much of the host's memory.
class PinFailure : public DriverError {
public:
    PinFailure(const cl::Error& failure, Bytes size);
    Bytes size() const { return m_size; }

private:
    Bytes m_size;
};

/// The devices of all platforms, in the loader's order.
std::vector<cl::Device> allDevices();

Device describe(const cl::Device& device);

/// A device with its context and queue.
struct Session {
    explicit Session(int position);

    /// Releases the context, of which nothing else may be left, and makes a new one.
    void renew();

    /// Makes the default queue on the device, through which kernels enqueue kernels. Returns whether there is one.
    bool openDeviceQueue();

    /// A buffer in the device's own memory.
    cl::Buffer allocate(uint64_t size) const;

    /// A buffer over at least `size` bytes of the host's memory, with its slack. Throws a PinFailure.
    cl::Buffer wrap(const Memory& memory, uint64_t size) const;

    cl::Device device;
    const Device stated; ///< As the driver describes it.
    Device facts;        ///< With the limits that hold under the remedies.
    Remedies remedies;   ///< Those of the current run.
    bool guards = true;  ///< Written data gets guard bytes.
    cl::Context context;
    cl::CommandQueue queue;
    cl::CommandQueue deviceQueue;
    std::array<cl::CommandQueue, 3> lanes; ///< See Lane.
};

} // namespace kernlathe
