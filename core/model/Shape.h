#pragma once

#include "core/base/Memory.h"
#include "core/model/Type.h"

#include <vector>

namespace kernlathe {

/// Elements along one to three dimensions, width first.
using Extent = std::vector<uint64_t>;

/// A part of one dimension of a range, or of some data's bytes.
struct Interval {
    uint64_t begin = 0;
    uint64_t end = 0;

    uint64_t size() const { return end - begin; }
    bool operator==(const Interval&) const = default;
};

/// "320x240".
std::string toString(const Extent& extent);
/// The product of the dimensions; it saturates instead of overflowing.
uint64_t countOf(const Extent& extent);

/// How data lies in memory: rows of elements, each row padded to `rowAlign` bytes.
struct Shape {
    Type element;
    Extent extent{1};
    uint64_t rowAlign = 1;

    uint64_t width() const { return extent.at(0); }
    uint64_t height() const { return extent.size() > 1 ? extent[1] : 1; }
    uint64_t depth() const { return extent.size() > 2 ? extent[2] : 1; }
    uint64_t count() const { return countOf(extent); }
    uint64_t rows() const { return height() * depth(); }
    uint64_t rowBytes() const { return width() * element.size; }
    uint64_t pitch() const { return (rowBytes() + rowAlign - 1) / rowAlign * rowAlign; }
    uint64_t bytes() const { return pitch() * rows(); }
    uint64_t offsetOf(uint64_t index) const { return index / width() * pitch() + index % width() * element.size; }

    bool operator==(const Shape&) const = default;
};

/// "320x240 rgb8", or "64 int".
std::string toString(const Shape& shape);

/// Whether the same numbers lie at the same places in both, whatever their types are named.
bool haveSameLayout(const Shape& one, const Shape& other);

/// "element 17", or "x=3, y=1".
std::string coordinatesOf(const Shape& shape, uint64_t index);

/// Throws an Error if the shape is empty or beyond the limits. After it, none of the shape's sizes overflows.
void checkShape(const Shape& shape);

/// Data with its contents.
struct Array {
    Shape shape;
    MemoryPtr memory;

    std::byte* row(uint64_t index) const { return memory->data() + index * shape.pitch(); }
    std::byte* at(uint64_t index) const { return memory->data() + shape.offsetOf(index); }
};

/// Checks the shape and gives it zeros.
Array makeArray(Shape shape, const Allocator& allocate = allocateOnHeap);

/// In ordinary memory.
Array copyOf(const Array& array);

} // namespace kernlathe
