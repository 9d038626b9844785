#pragma once

#include "core/base/Error.h"
#include "core/model/Shape.h"

namespace kernlathe {

/// A number is right if it meets any one of these; with none, if it is equal. NaN equals only NaN.
struct Tolerance {
    double absolute = 0;
    double relative = 0; ///< Of the expected value.
    uint64_t ulps = 0;
};

struct Expectation {
    std::string data;
    Array wanted;
    Tolerance tolerance;
    Place place;
};

/// The numbers that are beyond a tolerance.
struct Difference {
    uint64_t elements = 0;
    double worstError = 0;
    uint64_t worstUlps = 0; ///< Among finite numbers. For integers it is their difference.
    uint64_t first = 0;     ///< An element's index.
    std::string sentence;   ///< Empty if none differ.
    Extent boxFrom;         ///< The corners of the smallest box around them, both included.
    Extent boxTo;
};

Difference differenceOf(const Expectation& expectation, const Memory& actual, const std::stop_token& stop = {});

/// Reads `actual` as having the expected shape, and compares all but padding. If numbers differ, says how many,
/// the first and the worst.
std::optional<Diagnostic> findMismatch(const Expectation& expectation, const Memory& actual,
                                       const std::stop_token& stop = {});

} // namespace kernlathe
