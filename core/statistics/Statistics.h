#pragma once

#include "core/model/Shape.h"

#include <stop_token>

namespace kernlathe {

/// The range and histograms of chosen numbers (leaves) in each element. NaN and infinity are only counted.
struct Statistics {
    static constexpr size_t bins = 256;

    double least = 0;
    double greatest = 0;
    uint64_t nans = 0;
    uint64_t infinities = 0;
    std::vector<std::array<uint64_t, bins>> histograms; ///< One for each leaf, from least to greatest.
};

/// With a reference, the statistics are those of the distances from it. These functions throw an Error if they are
/// stopped.
Statistics statisticsOf(const Array& array, const std::vector<Leaf>& leaves, const Array* reference = nullptr,
                        const std::stop_token& stop = {});

/// Whether the two can be compared number by number.
bool areAlike(const Shape& one, const Shape& other);

/// How far apart two numbers are. NaN equals only NaN.
double distanceBetween(double one, double other);

/// For each number, its greatest distance from the reference in any of the others, which have the same shape. A
/// distance that does not fit the number's type becomes its highest value.
Array greatestDistances(const Array& reference, const std::vector<const Array*>& others);

/// Whether the two differ. Unlike distanceBetween, it is exact for 64-bit integers.
bool areApart(Number one, Number other);

/// These search from the element `from` to the end, and then from the start.
std::optional<uint64_t> nextNonFinite(const Array& array, uint64_t from, const std::stop_token& stop = {});
std::optional<uint64_t> nextDifference(const Array& array, const Array& reference, uint64_t from,
                                       const std::stop_token& stop = {});

} // namespace kernlathe
