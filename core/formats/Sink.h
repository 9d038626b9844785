#pragma once

#include "core/model/Shape.h"

#include <string_view>

class QIODevice;

namespace kernlathe {

/// Throws an Error if the device takes less.
void writeBytes(std::string_view bytes, QIODevice& device);

/// The elements as they lie, without the padding of rows.
void writeRows(const Array& array, QIODevice& device);

} // namespace kernlathe
