#pragma once

#include "core/model/Device.h"
#include "core/model/Program.h"

namespace kernlathe {

/// Joins the sources and has Clang read them as the device's compiler would. Errors in the source come back as
/// diagnostics; a file that cannot be read, or is past a limit, throws. With `textOnly`, Clang is left out.
/// Of the binaries, the first that fits the device becomes the code.
/// Never call this in a process that has an OpenCL driver loaded: Clang's library crashes several.
Program analyse(const Sources& sources, const std::optional<Device>& device, bool textOnly = false);

} // namespace kernlathe
