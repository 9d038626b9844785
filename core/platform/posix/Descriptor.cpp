#include "core/platform/Descriptor.h"

#include "core/base/Refuse.h"

#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace kernlathe {

Descriptor::~Descriptor()
{
    if (m_number >= 0)
        ::close(m_number);
}

void throwSystemError(std::string_view action)
{
    throw Error(Status::DeviceError, fmt::format("cannot {}: {}.", action, std::generic_category().message(errno)));
}

} // namespace kernlathe
