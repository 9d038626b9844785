#pragma once

#include "core/model/Error.h"

namespace kernlathe {

/// Leads from the one text that a compiler gets back to the user's files. Some drivers ignore `#line`.
struct LineMap {
    /// From `line` on, the text's lines are consecutive lines of one file, starting at `origin`.
    struct Run {
        int line = 1;
        Place origin;

        bool operator==(const Run&) const = default;
    };

    std::vector<Run> runs; ///< Ordered by line.

    /// Records where the text's line `line` came from. Lines are added in order.
    void add(int line, const Place& origin);
    Place placeOf(int line, int column) const;

    bool operator==(const LineMap&) const = default;
};

} // namespace kernlathe
