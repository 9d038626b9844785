#pragma once

#include "core/base/Error.h"

#include <kernlathe/Device.h>

namespace kernlathe {

/// An invented device, for when none is chosen. It has 64 bits, OpenCL 1.2, images, doubles and halves, and all
/// optional features of OpenCL C 3.0.
Device typicalDevice();

/// The limit for a work-group under device-group-limit, where each kernel's own limit decides.
uint64_t largestPossibleGroup(const Device& device);

struct DeviceList {
    std::vector<Device> devices; ///< The best first.
    Diagnostics failures;        ///< A warning for each driver that could not be listed.
};

/// What a driver says of a kernel that it has built.
struct KernelLimits {
    uint64_t groupSize = 0;
    uint64_t localBytes = 0; ///< What the kernel declares itself, without its arguments.
    uint64_t parameters = 0;
    uint64_t privateBytes = 0;
    uint64_t preferredMultiple = 0;
};

} // namespace kernlathe
