#include "core/model/Device.h"

#include "core/model/Text.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernlathe {

std::string_view nameOf(DeviceType type)
{
    static constexpr std::array names{"gpu", "accelerator", "cpu", "other"};
    return names.at(static_cast<size_t>(type));
}

bool Device::has(std::string_view extension) const
{
    return std::ranges::find(extensions, extension) != extensions.end();
}

Device typicalDevice()
{
    Device device;
    device.hasImages = true;
    device.computeUnits = 1;
    device.groupSize = 256;
    device.localBytes = 32768;
    for (const std::string_view name :
         split("fp64 fp16 byte_addressable_store 3d_image_writes global_int32_base_atomics "
               "global_int32_extended_atomics local_int32_base_atomics "
               "local_int32_extended_atomics int64_base_atomics int64_extended_atomics"))
        device.extensions.push_back(fmt::format("cl_khr_{}", name));
    device.extensions.insert(device.extensions.end(), {"__opencl_c_fp64", "__opencl_c_int64",
                                                       "__opencl_c_3d_image_writes", "__opencl_c_read_write_images"});
    return device;
}

} // namespace kernlathe
