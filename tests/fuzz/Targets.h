#pragma once

#include "core/base/Memory.h"

#include <string>
#include <vector>

namespace kernlathe::test {

/// A parser of our own. On any bytes it returns or throws an Error; anything else is a fault.
struct FuzzTarget {
    std::string name;
    void (*parse)(std::string_view bytes);
    std::vector<std::string> seeds; ///< Each parses.
    int rounds = 3000;              ///< How many mutations of each seed ParsersTest tries.
};

const std::vector<FuzzTarget>& fuzzTargets();
/// The part of those that FileTargets.cpp has.
std::vector<FuzzTarget> fileFuzzTargets();

/// Refuses what would slow a fuzzer down.
MemoryPtr allocateLittle(uint64_t size);

} // namespace kernlathe::test
