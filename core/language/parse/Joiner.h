#pragma once

#include "core/model/Program.h"

namespace kernlathe {

/// The file that each `#include MACRO` names, in the order in which the joiner meets them. Empty if not known yet.
using ComputedIncludes = std::map<size_t, std::string>;

struct JoinedSource {
    Program program;                    ///< With its text, line map, stamps, and all that concerns macros.
    std::map<int, size_t> openIncludes; ///< The text's lines that hold an `#include MACRO`, and the number of each.
};

/// Makes one text of the defines, the files and all that they include. Conditionals stay in it, so that a driver
/// decides them by its own macros; an include that cannot be found becomes an #error, which only counts if reached.
JoinedSource joinSources(const Sources& sources, const ComputedIncludes& computed = {});

} // namespace kernlathe
