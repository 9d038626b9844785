#pragma once

#include "core/model/LineMap.h"

#include <map>

namespace kernlathe {

/// The errors, warnings and notes in any known compiler's log, placed in the user's files.
/// A failed build gives at least one error, whatever its log looks like.
Diagnostics parseBuildLog(std::string_view log, const LineMap& lines, bool failed);

/// Where a failed build's diagnostics only say that an option was refused, has them name it.
void nameRefusedOptions(Diagnostics& diagnostics, std::string_view log, std::string_view options);

/// By kernel, where the log has NVIDIA's account of them.
std::map<std::string, uint64_t> registersIn(std::string_view log);

} // namespace kernlathe
