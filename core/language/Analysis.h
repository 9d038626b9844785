#pragma once

#include "core/model/Device.h"
#include "core/model/Program.h"

namespace kernlathe {

/// Joins the sources and has Clang read them as the device's compiler would. Errors in the source come back as
/// diagnostics; a file that cannot be read, or is past a limit, throws. With `textOnly`, Clang is left out.
/// Without sources, the signatures are those of the first binary that fits the device.
/// Never call this in a process that has an OpenCL driver loaded: Clang's library crashes several.
Program analyse(const Sources& sources, const std::optional<Device>& device, bool textOnly = false);

} // namespace kernlathe
