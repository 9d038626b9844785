#pragma once

#include "core/model/LineMap.h"

namespace kernlathe {

/// The errors, warnings and notes in any known compiler's log, placed in the user's files.
/// A failed build gives at least one error, whatever its log looks like.
Diagnostics parseBuildLog(std::string_view log, const LineMap& lines, bool failed);

} // namespace kernlathe
