#include "core/model/Device.h"

#include "core/base/Text.h"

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

uint64_t largestPossibleGroup(const Device& device)
{
    return std::max(device.groupSize, device.groupSides[0]);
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
    for (const std::string_view name :
         split("fp64 int64 3d_image_writes read_write_images atomic_order_acq_rel atomic_order_seq_cst "
               "atomic_scope_device atomic_scope_all_devices generic_address_space program_scope_global_variables "
               "device_enqueue pipes subgroups work_group_collective_functions"))
        device.extensions.push_back(fmt::format("__opencl_c_{}", name));
    return device;
}

} // namespace kernlathe
