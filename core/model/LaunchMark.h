#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace kernlathe {

/// A line among a simulator's reports that says which data its addresses stand for in the next launch.
struct LaunchMark {
    struct Buffer {
        uint64_t data = 0;
        uint64_t address = 0;
    };

    uint64_t chunkStart = 0; ///< Of a split launch's piece.
    uint64_t part = 0;       ///< Which of the programs has the kernel; see partWith().
    std::vector<Buffer> buffers;

    std::string text() const;
    static std::optional<LaunchMark> from(std::string_view line);
};

} // namespace kernlathe
