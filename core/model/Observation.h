#pragma once

#include "core/model/Shape.h"

#include <map>
#include <optional>

namespace kernlathe {

/// Bytes whose writes an instrumented run notes.
struct Watch {
    bool isLocal = false; ///< Then only the recorded work-item's own group and launch count.
    /// Of local memory, its variable. Otherwise the data that has this memory when the run starts, before any swap.
    size_t owner = 0;
    uint64_t offset = 0;
    uint64_t size = 0;

    bool operator==(const Watch&) const = default;
};

/// What a run of an Instrumented program is to look at.
struct Observation {
    size_t record = 0;              ///< The index of the record among the plan's data.
    std::optional<uint64_t> launch; ///< In which a work-item is recorded.
    uint64_t piece = 0;
    std::optional<Watch> watch;
    /// For a profile: how many launches and pieces each kernel will have. Its recorded warps are spread over them.
    std::map<std::string, uint64_t> pieces;
};

/// A launch, or a piece of one, as far as is needed to read its part of the record.
struct LaunchForm {
    std::string kernel;
    Extent global;
    Extent offset;
    uint64_t piece = 0;
    Extent starts; ///< For each data, the byte at which the kernel's view of it starts. Empty unless it is a piece.

    auto operator<=>(const LaunchForm&) const = default;
};

/// What only the executor knows of an instrumented run.
struct Observed {
    std::vector<LaunchForm> forms;  ///< The record names them by their index.
    std::optional<size_t> recorded; ///< The form of the Observation's launch, if the run got there.
    std::vector<size_t> owners;     ///< For each data at the end of the run, the Watch::owner of its memory.
    uint64_t lastReset = 0;         ///< How many launches came before the watched memory was last reset.
};

} // namespace kernlathe
