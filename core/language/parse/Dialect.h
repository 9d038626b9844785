#pragma once

#include "core/model/Device.h"
#include "core/model/Program.h"

namespace kernlathe {

/// Arguments for `clang -cc1` under which it sees the source as that device's compiler does.
std::vector<std::string> clangArguments(const Sources& sources, const Device& device);

/// Directives for the version macros of a standard that is newer than Clang.
std::string standardMacros(const Sources& sources, const Device& device);

/// The first build option that may change what the source means, and that Clang is not given.
std::optional<std::string> optionUnknownToClang(const Sources& sources);

} // namespace kernlathe
