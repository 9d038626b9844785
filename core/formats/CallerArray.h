#pragma once

#include "core/model/Shape.h"

namespace kernlathe {

/// An array in the memory of a program that calls Kernlathe, described as NumPy does. Nothing is ever converted on its
/// way in or out.
struct CallerArray {
    Type item;                        ///< Named as the caller knows it. Opaque if OpenCL has nothing like it.
    std::vector<uint64_t> axes;       ///< The slowest first.
    std::span<const std::byte> bytes; ///< In that order. None if the data starts as zeros.
};

/// The array as elements of that type, which may take up its last axes. Throws an Error that names both types if it
/// holds something else.
Extent extentOf(const CallerArray& array, const Type& element);

/// "float32" for a float.
std::string numpyNameOf(Scalar scalar);

/// The record's fields, with those of its nameless members in their place.
std::vector<Field> namedFieldsOf(const Type& record);

/// Copies data of that shape. The size of each side tells whether it has the padding of rows, and that of vectors of
/// three.
void copyElements(const Shape& shape, std::span<const std::byte> from, std::span<std::byte> to);

} // namespace kernlathe
