#pragma once

#include "core/model/Program.h"

namespace kernlathe {

/// Makes __LINE__ and __FILE__ in a joined text give the user's own lines, and file names as seen from `folder`.
/// A #line would do that too, but only some drivers follow it in their logs, whose places could then not be trusted.
/// So both become ordinary macros, which are defined anew before each line that may use them.
/// Returns the new number of each old line, from line 1 on; nothing if the text stays as it is.
std::vector<int> resolvePlaceMacros(Code& code, const std::string& folder);

} // namespace kernlathe
