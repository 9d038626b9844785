#pragma once

#include <cstddef>
#include <span>

namespace kernlathe {

/// How many times as long one version takes as another, with a 99% confidence interval.
struct Ratio {
    /// Times differ by up to this factor for reasons that no repetition averages out, such as where the data lies. The
    /// interval is widened by it.
    static constexpr double allowance = 1.02;
    static constexpr size_t fewestPairs = 3;

    double value = 1;
    double low = 1;
    double high = 1;
    size_t pairs = 0;

    bool isAboveOne() const { return low > 1; }
    bool isBelowOne() const { return high < 1; }

    /// From times that were taken in pairs, at least `fewestPairs`. It is the mean of the middle half of the pairs'
    /// ratios, on a logarithmic scale, so that runs which something else interrupted do not count.
    static Ratio of(std::span<const double> times, std::span<const double> over);
};

} // namespace kernlathe
