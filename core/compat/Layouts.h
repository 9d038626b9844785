#pragma once

#include "core/compat/Probes.h"

namespace kernlathe {

/// Whether a kernel takes a struct or a union, by value or through a pointer.
bool passesStructs(const Program& program);

/// Has the device measure the program's structs, and gives its types and kernels the sizes and offsets found.
/// Returns the names of those that changed. Throws an Error if the measuring kernel does not run.
std::vector<std::string> adoptDeviceLayouts(Program& program, const Bench& bench);

} // namespace kernlathe
