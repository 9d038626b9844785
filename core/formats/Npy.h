#pragma once

#include "core/formats/DataFile.h"
#include "core/formats/NpyHeader.h"
#include "core/formats/Sink.h"

namespace kernlathe {

/// The axes are (depth, height, width, channels), less what the data does not have. Records match structs by name.
Array readNpy(const Input& input, const ReadRequest& request, Warnings& warnings);
void writeNpy(const Array& array, QIODevice& device);

} // namespace kernlathe
