#pragma once

#include "core/compat/Probes.h"

namespace kernlathe {

/// Whether a kernel takes a struct or a union, by value or through a pointer.
bool passesStructs(const Program& program);

enum class Measure : uint8_t {
    Structs,          ///< The sizes and offsets in all structs and arrays.
    TypesOfParameters ///< Those in the types that kernels take, and what kind of number each field or typedef is.
};

/// Has the device measure the program's types, and gives its types and kernels the sizes and offsets found.
/// Returns the names of those that changed. Throws an Error if the measuring kernel does not run.
std::vector<std::string> adoptDeviceLayouts(Program& program, Measure measure, const ProbeHost& host);

} // namespace kernlathe
