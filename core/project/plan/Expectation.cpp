#include "core/project/plan/Expectation.h"

#include "core/base/Parallel.h"
#include "core/base/Text.h"

#include <fmt/core.h>

#include <cmath>
#include <cstring>
#include <mutex>
#include <utility>

namespace kernlathe {
namespace {

/// Maps a number's bits to integers that are in the numbers' order, with neighbours one apart.
uint64_t rankOf(Scalar scalar, const std::byte* at)
{
    constexpr uint64_t middle = uint64_t{1} << 63;
    if (!isReal(scalar))
        return load(scalar, at).bits + (scalar == Scalar::ULong ? 0 : middle);
    uint64_t bits = 0;
    std::memcpy(&bits, at, sizeOf(scalar));
    const uint64_t sign = uint64_t{1} << (8 * sizeOf(scalar) - 1);
    return (bits & sign) != 0 ? middle - (bits ^ sign) : middle + bits;
}

uint64_t ulpsBetween(Scalar scalar, const std::byte* one, const std::byte* other)
{
    const auto [low, high] = std::minmax({rankOf(scalar, one), rankOf(scalar, other)});
    return high - low;
}

/// How far off a number is, or nothing if it is within the tolerance.
std::optional<double> errorOf(Scalar scalar, const std::byte* actualAt, const std::byte* wantedAt,
                              const Tolerance& tolerance)
{
    const double actual = load(scalar, actualAt).asReal();
    const double wanted = load(scalar, wantedAt).asReal();
    if (!std::isfinite(actual) || !std::isfinite(wanted))
        return actual == wanted || (std::isnan(actual) && std::isnan(wanted)) ? std::nullopt : std::optional(HUGE_VAL);
    const uint64_t ulps = ulpsBetween(scalar, actualAt, wantedAt);
    const double error = isReal(scalar) ? std::abs(actual - wanted) : static_cast<double>(ulps);
    if (ulps <= tolerance.ulps || error <= tolerance.absolute || error <= tolerance.relative * std::abs(wanted))
        return std::nullopt;
    return error;
}

struct Miss {
    uint64_t index = UINT64_MAX;
    size_t leaf = 0;
    double error = -1;
};

struct Tally {
    uint64_t elements = 0;
    Miss first;
    Miss worst;
    uint64_t ulps = 0;
    std::array<uint64_t, 3> from{UINT64_MAX, UINT64_MAX, UINT64_MAX};
    std::array<uint64_t, 3> to{};

    void add(const Tally& other)
    {
        for (size_t axis = 0; axis < from.size(); ++axis) {
            from[axis] = std::min(from[axis], other.from[axis]);
            to[axis] = std::max(to[axis], other.to[axis]);
        }
        elements += other.elements;
        ulps = std::max(ulps, other.ulps);
        if (other.first.index < first.index)
            first = other.first;
        if (other.worst.error > worst.error || (other.worst.error == worst.error && other.worst.index < worst.index))
            worst = other.worst;
    }
};

std::array<uint64_t, 3> positionOf(const Shape& shape, uint64_t index)
{
    const uint64_t row = index / shape.width();
    return {index % shape.width(), row % shape.height(), row / shape.height()};
}

/// "x=3 to 7, y=1".
std::string boxOf(const Difference& difference)
{
    std::vector<std::string> sides;
    for (size_t axis = 0; axis < difference.boxFrom.size(); ++axis) {
        const uint64_t from = difference.boxFrom[axis];
        const uint64_t to = difference.boxTo[axis];
        const std::string span = from == to ? std::to_string(from) : fmt::format("{} to {}", from, to);
        sides.push_back(difference.boxFrom.size() == 1 ? "elements " + span : fmt::format("{}={}", "xyz"[axis], span));
    }
    return joined(sides);
}

} // namespace

Difference differenceOf(const Expectation& expectation, const Memory& actual, const std::stop_token& stop)
{
    const Shape& shape = expectation.wanted.shape;
    const std::byte* wanted = expectation.wanted.memory->data();
    const std::vector<Leaf> leaves = leavesOf(shape.element);
    Tally tally;
    std::mutex tallyMutex;
    const auto compareBlock = [&](uint64_t index, uint64_t end) {
        const uint64_t start = shape.offsetOf(index);
        if (std::memcmp(actual.data() + start, wanted + start, shape.offsetOf(end - 1) + shape.element.size - start) ==
            0)
            return;
        Tally own;
        for (; index < end; ++index) {
            const uint64_t offset = shape.offsetOf(index);
            uint64_t isNew = 1;
            for (size_t i = 0; i < leaves.size(); ++i) {
                const uint64_t at = offset + leaves[i].offset;
                if (const std::optional<double> error =
                        errorOf(leaves[i].scalar, actual.data() + at, wanted + at, expectation.tolerance))
                    own.add({std::exchange(isNew, 0),
                             {index, i, *error},
                             {index, i, *error},
                             std::isinf(*error) ? 0 : ulpsBetween(leaves[i].scalar, actual.data() + at, wanted + at),
                             positionOf(shape, index),
                             positionOf(shape, index)});
            }
        }
        const std::scoped_lock lock(tallyMutex);
        tally.add(own);
    };
    forBlocks(shape.count(), 1 + (1 << 18) / shape.element.size, compareBlock, stop);
    if (tally.elements == 0)
        return {};

    const std::vector<std::string> names = leafNamesOf(shape.element);
    const auto describe = [&](const Miss& miss) {
        const Leaf& leaf = leaves[miss.leaf];
        const uint64_t at = shape.offsetOf(miss.index) + leaf.offset;
        return fmt::format("{}{}: {} where {} is expected", coordinatesOf(shape, miss.index),
                           names[miss.leaf].empty() ? "" : fmt::format(" ({})", names[miss.leaf]),
                           toString(load(leaf.scalar, actual.data() + at), leaf.scalar),
                           toString(load(leaf.scalar, wanted + at), leaf.scalar));
    };
    Difference difference{tally.elements, tally.worst.error, tally.ulps, tally.first.index,
                          fmt::format("'{}' differs in {} of {}. The first is at {}. The worst is at {}.",
                                      expectation.data, tally.elements, counted(shape.count(), "element"),
                                      describe(tally.first), describe(tally.worst))};
    difference.boxFrom.assign(tally.from.begin(), tally.from.begin() + std::ssize(shape.extent));
    difference.boxTo.assign(tally.to.begin(), tally.to.begin() + std::ssize(shape.extent));
    if (tally.elements > 1)
        difference.sentence += fmt::format(" All lie within {}.", boxOf(difference));
    return difference;
}

std::optional<Diagnostic> findMismatch(const Expectation& expectation, const Memory& actual,
                                       const std::stop_token& stop)
{
    const Difference difference = differenceOf(expectation, actual, stop);
    if (difference.elements == 0)
        return std::nullopt;
    return Diagnostic{expectation.place, Severity::Error, difference.sentence};
}

} // namespace kernlathe
