#include "core/statistics/Series.h"

#include "core/base/Error.h"
#include "core/statistics/LoadNumbers.h"

#include <algorithm>
#include <array>

namespace kernlathe {
namespace {

constexpr uint64_t chunkLength = 1024;
using Chunk = std::array<double, chunkLength>;

/// Loads the numbers from `index` on, up to `end`, the end of the row or a full chunk. Returns how many.
uint64_t loadChunk(const Series& series, uint64_t index, uint64_t end, Chunk& numbers, const std::stop_token& stop)
{
    throwIfStopped(stop);
    const Shape& shape = series.array.shape;
    const uint64_t element = series.first + index;
    const uint64_t count = std::min({chunkLength, end - index, shape.width() - element % shape.width()});
    const std::byte* start = series.array.at(element) + series.leaf.offset;
    loadNumbers(
        series.leaf.scalar, count, [start, stride = shape.element.size](uint64_t i) { return start + i * stride; },
        numbers.data());
    return count;
}

Summary summaryOfChunk(std::span<const double> numbers)
{
    // Separate lanes, so that no comparison waits for the one before it.
    constexpr size_t lanes = 4;
    std::array<Summary, lanes> parts;
    for (size_t i = 0; i < numbers.size(); ++i) {
        const double number = numbers[i];
        Summary& part = parts[i % lanes];
        if (!std::isfinite(number)) {
            ++(std::isnan(number) ? part.nans : part.infinities);
            continue;
        }
        part.least = std::min(part.least, number);
        part.greatest = std::max(part.greatest, number);
        part.sum += number;
    }
    Summary summary;
    for (const Summary& part : parts)
        summary.add(part);
    summary.finite = numbers.size() - summary.nans - summary.infinities;
    return summary;
}

/// Which of that many equal parts of the interval holds the number; `parts` if none does.
size_t partOf(AxisRange interval, double number, size_t parts)
{
    const double share = interval.shareOf(number);
    return share >= 0 && share <= 1 ? std::min(static_cast<size_t>(share * static_cast<double>(parts)), parts - 1)
                                    : parts;
}

} // namespace

void Summary::add(const Summary& other)
{
    least = std::min(least, other.least);
    greatest = std::max(greatest, other.greatest);
    sum += other.sum;
    finite += other.finite;
    nans += other.nans;
    infinities += other.infinities;
}

Summary summaryOf(const Series& series, uint64_t begin, uint64_t end, const std::stop_token& stop)
{
    Summary summary;
    Chunk numbers;
    for (uint64_t count = 0; begin < end; begin += count) {
        count = loadChunk(series, begin, end, numbers, stop);
        summary.add(summaryOfChunk({numbers.data(), count}));
    }
    return summary;
}

Summary summaryOf(const Array& array, const std::stop_token& stop)
{
    Summary summary;
    Series series{array};
    for (const Leaf& leaf : leavesOf(array.shape.element)) {
        series.leaf = leaf;
        summary.add(summaryOf(series, 0, array.shape.count(), stop));
    }
    return summary;
}

AxisRange intervalAround(const Summary& summary, double margin)
{
    // Beyond this, the length of an interval could overflow.
    constexpr double largest = 1e307;
    if (summary.finite == 0)
        return {};
    const double least = std::clamp(summary.least, -largest, largest);
    const double greatest = std::clamp(summary.greatest, -largest, largest);
    const double room = least < greatest ? (greatest - least) * margin : std::max(std::abs(least) * 0.1, 0.5);
    return {least - room, greatest + room};
}

std::vector<Column> columnsOf(const Series& series, uint64_t begin, uint64_t end, uint64_t most,
                              const std::stop_token& stop)
{
    // Columns start at multiples of their width, so that they stay the same while the view is panned.
    const uint64_t width = std::max<uint64_t>((end - begin + most - 2) / std::max<uint64_t>(most - 1, 1), 1);
    std::vector<Column> columns;
    for (begin -= begin % width; begin < end; begin += width) {
        const uint64_t last = std::min(begin + width, series.count);
        columns.push_back({begin, last, summaryOf(series, begin, last, stop)});
    }
    return columns;
}

uint64_t elementIn(const Series& series, const Column& column, double number)
{
    uint64_t best = column.begin;
    double nearest = HUGE_VAL;
    Chunk numbers;
    for (uint64_t index = column.begin, count = 0; index < column.end; index += count) {
        count = loadChunk(series, index, column.end, numbers, {});
        for (uint64_t i = 0; i < count; ++i) {
            if (!std::isfinite(numbers[i]))
                return index + i;
            if (const double distance = std::abs(numbers[i] - number); distance < nearest) {
                nearest = distance;
                best = index + i;
            }
        }
    }
    return best;
}

std::vector<uint64_t> binsOf(const Series& series, AxisRange interval, size_t bins, const std::stop_token& stop)
{
    std::vector<uint64_t> counts(bins + 1);
    Chunk numbers;
    for (uint64_t index = 0, count = 0; index < series.count; index += count) {
        count = loadChunk(series, index, series.count, numbers, stop);
        for (uint64_t i = 0; i < count; ++i)
            ++counts[partOf(interval, numbers[i], bins)];
    }
    counts.pop_back();
    return counts;
}

Dots dotsOf(const Series& xs, const Series& ys, AxisRange across, AxisRange up, size_t columns, size_t rows,
            const std::stop_token& stop)
{
    Dots found;
    std::vector<bool> isTaken(columns * rows);
    Chunk x;
    Chunk y;
    for (uint64_t index = 0, count = 0; index < xs.count; index += count) {
        count = loadChunk(ys, index, index + loadChunk(xs, index, xs.count, x, stop), y, stop);
        for (uint64_t i = 0; i < count; ++i) {
            found.notFinite += std::isfinite(x[i]) && std::isfinite(y[i]) ? 0 : 1;
            const size_t column = partOf(across, x[i], columns);
            const size_t row = partOf(up, y[i], rows);
            if (column == columns || row == rows || isTaken[row * columns + column])
                continue;
            isTaken[row * columns + column] = true;
            found.dots.push_back({x[i], y[i], index + i});
        }
    }
    return found;
}

} // namespace kernlathe
