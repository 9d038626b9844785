#pragma once

#include "core/model/Program.h"

namespace kernlathe {

/// SPIR for the device's address width, with the names of the kernels' arguments. Throws an Error if it fails.
Binary compileToSpir(const Code& code, const Sources& sources, const Device& device);

} // namespace kernlathe
