#pragma once

#include "core/base/Error.h"

#include <span>

namespace kernlathe {

/// Puts `text` in place of `length` bytes.
struct TextEdit {
    size_t offset = 0;
    size_t length = 0;
    std::string text;
};

/// Maps lines of the joined text that a compiler gets back to the user's files. `#line` cannot do that, since some
/// drivers ignore it.
struct LineMap {
    /// From `line` and `column` on, the text is consecutive lines of one file, starting at `origin`.
    /// An origin with a column stands for generated text, such as a define from the project file.
    struct Run {
        int line = 1;
        Place origin;
        int column = 1;
        int shift = 0; ///< What to add to a column of the run's first line.
        bool operator==(const Run&) const = default;
    };

    std::vector<Run> runs; ///< In the text's order.

    /// Records where the text's line `line` came from. Lines are added in order.
    void add(int line, const Place& origin);

    Place placeOf(int line, int column) const;

    /// Makes the edits, which are in order and do not overlap, in the map's text and in the map.
    /// Inserted text maps to the place where it was inserted.
    void edit(std::string& text, std::span<const TextEdit> edits);

    bool operator==(const LineMap&) const = default;
};

} // namespace kernlathe
