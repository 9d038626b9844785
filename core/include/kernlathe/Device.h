#pragma once

#include <kernlathe/Api.h>

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace kernlathe {

enum class DeviceType : uint8_t { Gpu, Accelerator, Cpu, Other };

KERNLATHE_API std::string_view nameOf(DeviceType type);

/// What a driver says of a device.
struct KERNLATHE_API Device {
    std::string library; ///< The driver's library, as the ICD loader is given it.
    int position = 0;    ///< Among the devices that the loader then finds.

    std::string name;
    std::string vendor;
    std::string platform;
    std::string platformVersion;
    std::string driver; ///< Its version.
    std::string system; ///< "linux", "windows" or "macos".
    DeviceType type = DeviceType::Other;
    int version = 120;         ///< Of OpenCL: 120 is 1.2.
    int languageVersion = 120; ///< Of OpenCL C, as CL_DEVICE_OPENCL_C_VERSION gives it.
    int addressBits = 64;
    std::vector<std::string> extensions; ///< With the optional features of OpenCL C 3.0.
    bool sharesHostMemory = false;
    bool takesSpirv = false;
    bool hasNonUniformGroups = false; ///< From OpenCL C 2.0 on, the local size need not divide the global size.

    uint64_t computeUnits = 0;
    uint64_t globalBytes = 0;
    uint64_t allocationBytes = 0;
    uint64_t localBytes = 0;
    uint64_t constantBytes = 0;
    uint64_t constantArguments = 0;
    uint64_t argumentBytes = 0;
    uint64_t groupSize = 0;
    std::array<uint64_t, 3> groupSides{};

    bool hasImages = false;
    std::array<uint64_t, 2> image2dSides{};
    std::array<uint64_t, 3> image3dSides{};
    uint64_t imageLayers = 0;
    uint64_t imageBufferWidth = 0;

    std::string host; ///< The name of the machine that it is in; empty for this one.

    bool has(std::string_view extension) const;
    /// Whether its kernels can work on the host's memory where it lies, at full speed.
    bool worksInPlace() const { return type == DeviceType::Cpu && sharesHostMemory; }

    bool operator==(const Device&) const = default;
};

} // namespace kernlathe
