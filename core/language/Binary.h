#pragma once

#include "core/model/Device.h"
#include "core/model/Program.h"

namespace kernlathe {

/// A SPIR or SPIR-V file. What it is comes from its contents, never from its name.
struct Binary {
    Code code;
    int addressBits = 0;
    std::vector<Kernel> kernels; ///< Fields of structs have no names in a binary; they are field0, field1 and so on.
};

/// Throws an Error if the file is neither, or is damaged. Drivers crash on such files.
Binary readBinary(const std::string& path);

/// Why the device cannot run it; empty if it can.
std::string whyUnfit(const Binary& binary, const Device& device);

Binary readSpir(const std::string& bytes);
Binary readSpirv(const std::string& bytes);

/// A struct of these types, laid out as OpenCL C does.
Type structOf(std::vector<Type> members, bool isPacked);

} // namespace kernlathe
