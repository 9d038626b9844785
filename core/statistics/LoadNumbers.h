#pragma once

#include "core/model/Number.h"

#include <cstring>

namespace kernlathe {

/// Reads `count` numbers as doubles. `addressOf(i)` says where the one with index i lies. The common scalars have loops
/// of their own, which the compiler can vectorise.
template <typename AddressOf>
void loadNumbers(Scalar scalar, uint64_t count, AddressOf addressOf, double* to)
{
    const auto loadAs = [&]<typename T>(T number) {
        for (uint64_t i = 0; i < count; ++i) {
            std::memcpy(&number, addressOf(i), sizeof number);
            to[i] = static_cast<double>(number);
        }
    };
    switch (scalar) {
    case Scalar::UChar: loadAs(uint8_t{}); break;
    case Scalar::UShort: loadAs(uint16_t{}); break;
    case Scalar::Int: loadAs(int32_t{}); break;
    case Scalar::UInt: loadAs(uint32_t{}); break;
    case Scalar::Float: loadAs(float{}); break;
    default:
        for (uint64_t i = 0; i < count; ++i)
            to[i] = load(scalar, addressOf(i)).asReal();
    }
}

} // namespace kernlathe
