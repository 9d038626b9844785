#pragma once

#include "core/formats/Input.h"

#include <string_view>

namespace kernlathe {

constexpr std::string_view npyMagic = "\x93NUMPY";

struct NpyHeader {
    Type element;               ///< With the file's own layout.
    std::vector<bool> swapped;  ///< For each of its leaves: whether it is big-endian.
    std::vector<uint64_t> axes; ///< As NumPy gives them, slowest first.
    bool fortranOrder = false;
    uint64_t dataOffset = 0;
};

/// Throws an Error if the header is damaged, or its type is not made of numbers.
NpyHeader parseNpyHeader(const Input& input);

/// The bytes that come before the data, in C order.
std::string formatNpyHeader(const Type& element, const std::vector<uint64_t>& axes);

} // namespace kernlathe
