#include "core/model/Shape.h"

#include "core/base/Limits.h"
#include "core/base/Parallel.h"
#include "core/base/Refuse.h"
#include "core/base/Units.h"

#include <cstring>

namespace kernlathe {

std::string toString(const Extent& extent)
{
    std::string text;
    for (const uint64_t length : extent)
        text.append(text.empty() ? "" : "x").append(std::to_string(length));
    return text;
}

uint64_t countOf(const Extent& extent)
{
    uint64_t count = 1;
    for (const uint64_t length : extent) {
        if (__builtin_mul_overflow(count, length, &count))
            count = UINT64_MAX;
    }
    return count;
}

std::string toString(const Shape& shape)
{
    return fmt::format("{} {}", toString(shape.extent), shape.element.name);
}

bool haveSameLayout(const Shape& one, const Shape& other)
{
    return one.extent == other.extent && one.pitch() == other.pitch() && one.element.size == other.element.size &&
           leavesOf(one.element) == leavesOf(other.element);
}

std::string coordinatesOf(const Shape& shape, uint64_t index)
{
    if (shape.extent.size() == 1)
        return fmt::format("element {}", index);
    const uint64_t row = index / shape.width();
    const std::string flat = fmt::format("x={}, y={}", index % shape.width(), row % shape.height());
    return shape.extent.size() == 2 ? flat : fmt::format("{}, z={}", flat, row / shape.height());
}

void checkShape(const Shape& shape)
{
    if (shape.extent.empty() || shape.extent.size() > 3)
        refuse({}, "data has one to three dimensions, not {}.", shape.extent.size());
    if (shape.element.size == 0)
        refuse({}, "the size of '{}' is not known, so it cannot be an element.", shape.element.name);
    if (shape.element.size > limits::elementBytes)
        refuse({}, "one '{}' takes {}; the limit for an element is {}.", shape.element.name,
               toString(Bytes{shape.element.size}), toString(Bytes{limits::elementBytes}));
    if (shape.count() == 0)
        refuse({}, "a size of {} holds no elements.", toString(shape.extent));
    if (shape.rowAlign == 0 || shape.rowAlign > limits::GiB)
        refuse({}, "rows can be aligned to 1 byte up to 1 GiB, not to {}.", shape.rowAlign);
    if (countOf({shape.count(), shape.element.size}) > limits::dataBytes ||
        countOf({shape.pitch(), shape.rows()}) > limits::dataBytes)
        refuse({}, "{} is too large; the limit for one piece of data is {}.", toString(shape),
               toString(Bytes{limits::dataBytes}));
}

Array makeArray(Shape shape, const Allocator& allocate)
{
    checkShape(shape);
    MemoryPtr memory = allocate(shape.bytes());
    return {std::move(shape), std::move(memory)};
}

Array copyOf(const Array& array)
{
    Array copy = makeArray(array.shape);
    forBlocks(array.memory->size(), 8 * limits::MiB, [&](uint64_t begin, uint64_t end) {
        std::memcpy(copy.memory->data() + begin, array.memory->data() + begin, end - begin);
    });
    return copy;
}

} // namespace kernlathe
