#pragma once

#include "core/model/Device.h"
#include "core/model/Program.h"

namespace kernlathe {

/// The build options for the driver, joined by single spaces.
std::string driverOptions(const Sources& sources, const Device& device);

/// Arguments for `clang -cc1` under which it sees the source as that device's compiler does.
std::vector<std::string> clangArguments(const Sources& sources, const Device& device);

} // namespace kernlathe
