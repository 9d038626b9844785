#pragma once

#include "core/formats/DataFile.h"
#include "core/formats/Input.h"
#include "core/formats/Sink.h"

namespace kernlathe {

/// A row holds one element, or a row of them. A header's names pick the fields of a struct, in any order.
Array readCsv(const Input& input, const ReadRequest& request, Warnings& warnings);

/// One element a row, under a header if it has several numbers; data with rows keeps them, with no header.
void writeCsv(const Array& array, char separator, QIODevice& device);

} // namespace kernlathe
