#pragma once

#include "core/model/Device.h"
#include "core/model/Program.h"

namespace kernlathe {

/// Arguments for `clang -cc1` under which it sees the source as that device's compiler does.
std::vector<std::string> clangArguments(const Sources& sources, const Device& device);

} // namespace kernlathe
