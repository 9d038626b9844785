#include "core/statistics/Statistics.h"

#include "core/base/Error.h"
#include "core/statistics/LoadNumbers.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace kernlathe {
namespace {

constexpr uint64_t longestRun = 4096;

/// Calls `visit(index, count)` for runs of elements within one row, until it returns true.
template <typename Visit>
void forRuns(const Shape& shape, uint64_t from, uint64_t to, const std::stop_token& stop, Visit visit)
{
    for (uint64_t index = from, count = 0; index < to; index += count) {
        throwIfStopped(stop);
        count = std::min({longestRun, shape.width() - index % shape.width(), to - index});
        if (visit(index, count))
            return;
    }
}

/// `firstIn(index, count)` gives the position of the first hit in a run, or `count`.
template <typename Search>
std::optional<uint64_t> nextHit(const Shape& shape, uint64_t from, const std::stop_token& stop, Search firstIn)
{
    std::optional<uint64_t> hit;
    from = std::min(from, shape.count());
    for (const auto& [begin, end] : {std::pair(from, shape.count()), std::pair(uint64_t{0}, from)}) {
        forRuns(shape, begin, hit ? begin : end, stop, [&](uint64_t index, uint64_t count) {
            if (const uint64_t at = firstIn(index, count); at < count)
                hit = index + at;
            return hit.has_value();
        });
    }
    return hit;
}

/// Reads `count` numbers that lie `stride` bytes apart.
void loadRun(Scalar scalar, const std::byte* first, uint64_t stride, uint64_t count, double* to)
{
    loadNumbers(scalar, count, [=](uint64_t i) { return first + i * stride; }, to);
}

} // namespace

bool areApart(Number one, Number other)
{
    return one.kind == Number::Kind::Real ? distanceBetween(one.asReal(), other.asReal()) != 0 : one != other;
}

bool areAlike(const Shape& one, const Shape& other)
{
    return one.extent == other.extent && leavesOf(one.element) == leavesOf(other.element);
}

double distanceBetween(double one, double other)
{
    return one == other || (std::isnan(one) && std::isnan(other)) ? 0 : std::abs(one - other);
}

Array greatestDistances(const Array& reference, const std::vector<const Array*>& others)
{
    Array distances = makeArray(reference.shape);
    const std::vector<Leaf> leaves = leavesOf(reference.shape.element);
    const Channels channels = reference.shape.element.channels;
    const bool hasAlpha = channels == Channels::Rgba || channels == Channels::Bgra;
    for (uint64_t index = 0; index < reference.shape.count(); ++index) {
        for (const auto& [offset, scalar] : leaves) {
            double worst = 0;
            for (const Array* other : others) {
                const double distance = distanceBetween(load(scalar, other->at(index) + offset).asReal(),
                                                        load(scalar, reference.at(index) + offset).asReal());
                worst = std::isnan(distance) ? HUGE_VAL : std::max(worst, distance);
            }
            // Alpha counts down from opaque, or the picture could not be seen.
            if (hasAlpha && offset == leaves.back().offset)
                worst = (isReal(scalar) ? 1 : highestOf(scalar).asReal()) - worst;
            if (!store(Number::ofReal(worst), scalar, distances.at(index) + offset))
                std::ignore = store(highestOf(scalar), scalar, distances.at(index) + offset);
        }
    }
    return distances;
}

Statistics statisticsOf(const Array& array, const std::vector<Leaf>& leaves, const Array* reference,
                        const std::stop_token& stop)
{
    const Shape& shape = array.shape;
    std::vector<double> numbers(longestRun);
    std::vector<double> others(longestRun);
    const auto forNumbers = [&](auto visit) {
        forRuns(shape, 0, shape.count(), stop, [&](uint64_t index, uint64_t count) {
            for (size_t i = 0; i < leaves.size(); ++i) {
                const auto& [offset, scalar] = leaves[i];
                loadRun(scalar, array.at(index) + offset, shape.element.size, count, numbers.data());
                if (reference) {
                    loadRun(scalar, reference->at(index) + offset, reference->shape.element.size, count, others.data());
                    std::ranges::transform(numbers, others, numbers.begin(), distanceBetween);
                }
                for (uint64_t n = 0; n < count; ++n)
                    visit(i, numbers[n]);
            }
            return false;
        });
    };

    Statistics found{HUGE_VAL, -HUGE_VAL};
    forNumbers([&](size_t, double number) {
        if (std::isfinite(number)) {
            found.least = std::min(found.least, number);
            found.greatest = std::max(found.greatest, number);
        } else {
            ++(std::isnan(number) ? found.nans : found.infinities);
        }
    });
    if (found.least > found.greatest)
        found.least = found.greatest = 0;
    // Both ends are halved, because the difference of two doubles can overflow.
    const double span = found.greatest / 2 - found.least / 2;
    found.histograms.resize(leaves.size());
    forNumbers([&](size_t leaf, double number) {
        if (std::isfinite(number))
            ++found.histograms[leaf]
                              [span > 0 ? static_cast<size_t>((number / 2 - found.least / 2) / span * 255.999) : 0];
    });
    return found;
}

std::optional<uint64_t> nextNonFinite(const Array& array, uint64_t from, const std::stop_token& stop)
{
    std::vector<Leaf> leaves = leavesOf(array.shape.element);
    std::erase_if(leaves, [](const Leaf& leaf) { return !isReal(leaf.scalar); });
    std::vector<double> numbers(longestRun);
    return nextHit(array.shape, from, stop, [&](uint64_t index, uint64_t count) {
        for (const Leaf& leaf : leaves) {
            loadRun(leaf.scalar, array.at(index) + leaf.offset, array.shape.element.size, count, numbers.data());
            count = static_cast<uint64_t>(
                std::find_if_not(numbers.data(), numbers.data() + count, [](double x) { return std::isfinite(x); }) -
                numbers.data());
        }
        return count;
    });
}

std::optional<uint64_t> nextDifference(const Array& array, const Array& reference, uint64_t from,
                                       const std::stop_token& stop)
{
    const std::vector<Leaf> leaves = leavesOf(array.shape.element);
    const auto differs = [&](uint64_t index) {
        return std::ranges::any_of(leaves, [&](const Leaf& leaf) {
            return areApart(load(leaf.scalar, array.at(index) + leaf.offset),
                            load(leaf.scalar, reference.at(index) + leaf.offset));
        });
    };
    const uint64_t size = array.shape.element.size;
    return nextHit(array.shape, from, stop, [&](uint64_t index, uint64_t count) {
        if (size == reference.shape.element.size &&
            std::memcmp(array.at(index), reference.at(index), count * size) == 0)
            return count;
        uint64_t at = 0;
        while (at < count && !differs(index + at))
            ++at;
        return at;
    });
}

} // namespace kernlathe
