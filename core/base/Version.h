#pragma once

#include <string_view>

namespace kernlathe {

/// Kernlathe's own version, such as "0.1.0".
std::string_view productVersion();

} // namespace kernlathe
