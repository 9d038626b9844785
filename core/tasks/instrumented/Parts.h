#pragma once

#include "core/tasks/instrumented/InstrumentedJob.h"

namespace kernlathe {

/// Some bytes of data or of a variable, as the source would name them.
struct Part {
    std::string owner;  ///< The name of the data or the variable. Empty if the bytes are in neither.
    int64_t index = 0;  ///< Of the element that has the first byte. It may be out of range.
    uint64_t count = 1; ///< Of the owner's elements.
    int64_t offset = 0; ///< From the start of the whole data, also where the kernel sees only a piece.
    std::string text;   ///< "src[1042]", "src[7].g", "tile[2][5]", "sum".
};

/// `bounds` and `offset` are as the record has them. With a `size` of 0, the text ends at the element.
Part partAt(const InstrumentedJob& job, const LaunchForm& form, uint64_t bounds, uint64_t offset, uint64_t size);

} // namespace kernlathe
