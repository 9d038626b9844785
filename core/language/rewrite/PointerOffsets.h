#pragma once

#include "core/model/Program.h"

namespace kernlathe {

/// Gives each of those kernels a further `ulong` parameter for each of those pointers, and has it move the pointer by
/// so many bytes. Unlike a sub-buffer, that works at any alignment and for pointers that overlap. Throws an Error if
/// the source cannot be changed so.
void addPointerOffsets(Code& code, const std::vector<std::string>& arguments,
                       const std::map<std::string, std::vector<uint64_t>>& offsets);

} // namespace kernlathe
