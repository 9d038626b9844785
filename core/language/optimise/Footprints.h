#pragma once

#include "core/model/Optimised.h"

namespace kernlathe {

/// Works out from the `written` code what those parts of the launch's last dimension touch. `running` is the same code,
/// or a rewrite of it. It is changed so that its kernel can be given windows of its data.
Footprints footprintsOf(const Code& written, Code running, const std::vector<std::string>& arguments,
                        const LaunchFacts& facts, const std::vector<Interval>& pieces);

} // namespace kernlathe
