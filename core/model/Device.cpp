#include "core/model/Device.h"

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

} // namespace kernlathe
