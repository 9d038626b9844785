#include "core/base/Version.h"

namespace kernlathe {

std::string_view productVersion()
{
    return KERNLATHE_VERSION;
}

} // namespace kernlathe
