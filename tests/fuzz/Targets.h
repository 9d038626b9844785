#pragma once

#include <string>
#include <vector>

namespace kernlathe::test {

/// A parser of our own. On any bytes it returns or throws an Error; anything else is a fault.
struct FuzzTarget {
    std::string name;
    void (*parse)(std::string_view bytes);
    std::vector<std::string> seeds; ///< Each parses.
};

const std::vector<FuzzTarget>& fuzzTargets();

} // namespace kernlathe::test
