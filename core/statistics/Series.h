#pragma once

#include "core/model/Shape.h"

#include <cmath>
#include <stop_token>

// Reduces data of any length to what a plot can show. Every element is looked at, so none is lost between the pixels.
// The functions throw an Error if they are stopped.

namespace kernlathe {

/// One number of each of `count` elements, from the element `first` on.
struct Series {
    Array array;
    Leaf leaf;
    uint64_t first = 0;
    uint64_t count = 0;

    Number at(uint64_t index) const { return load(leaf.scalar, array.at(first + index) + leaf.offset); }
};

struct Summary {
    double least = HUGE_VAL; ///< Of the finite numbers, like the next three.
    double greatest = -HUGE_VAL;
    double sum = 0;
    uint64_t finite = 0;
    uint64_t nans = 0;
    uint64_t infinities = 0;

    double mean() const { return sum / static_cast<double>(finite); }
    void add(const Summary& other);
};

/// Of the series' numbers from `begin` up to `end`.
Summary summaryOf(const Series& series, uint64_t begin, uint64_t end, const std::stop_token& stop = {});
/// Of all numbers in all elements.
Summary summaryOf(const Array& array, const std::stop_token& stop = {});

/// An interval on an axis. It is never empty.
struct AxisRange {
    double from = 0;
    double to = 1;

    double length() const { return to - from; }
    /// Where the number lies in it, from 0 to 1.
    double shareOf(double number) const { return (number - from) / length(); }
    double at(double share) const { return from + share * length(); }
};

/// One that holds the summary's finite numbers, with that share of their range added at each end.
AxisRange intervalAround(const Summary& summary, double margin);

/// Neighbouring elements that are drawn as one.
struct Column {
    uint64_t begin = 0;
    uint64_t end = 0;
    Summary summary;
};

/// At most `most` columns that cover the elements from `begin` up to `end`.
std::vector<Column> columnsOf(const Series& series, uint64_t begin, uint64_t end, uint64_t most,
                              const std::stop_token& stop = {});

/// The element that is most worth naming in the column: one that is not finite, or else the one nearest to `number`.
uint64_t elementIn(const Series& series, const Column& column, double number);

/// How many numbers lie in each of that many equal parts of the interval.
std::vector<uint64_t> binsOf(const Series& series, AxisRange interval, size_t bins, const std::stop_token& stop = {});

struct Dot {
    double x = 0;
    double y = 0;
    uint64_t element = 0;
};

struct Dots {
    std::vector<Dot> dots;
    uint64_t notFinite = 0; ///< Points that have no place in any plot.
};

/// The first point in each cell that has any, of a grid over those intervals.
Dots dotsOf(const Series& xs, const Series& ys, AxisRange across, AxisRange up, size_t columns, size_t rows,
            const std::stop_token& stop = {});

} // namespace kernlathe
