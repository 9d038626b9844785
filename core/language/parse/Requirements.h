#pragma once

#include "core/model/Program.h"

namespace kernlathe {

/// Where one of Clang's errors comes from a newer standard, an extension or C++, puts a note after it that names what
/// is needed, and what to set or that the device lacks it. Each is said once.
void explainRequirements(Diagnostics& diagnostics, const Sources& sources, const Device& device);

} // namespace kernlathe
