#pragma once

#include "core/model/Device.h"
#include "core/model/Plan.h"

namespace kernlathe {

/// A part of split data, in rows or elements.
struct Piece {
    uint64_t start = 0;  ///< With the halo.
    uint64_t length = 0; ///< With the halo.
    uint64_t keptStart = 0;
    uint64_t keptLength = 0;
};

/// Whether the device's kernels can work on that data where it lies, and the data lets them.
bool liesInPlace(const Data& data, const Device& device);

/// How a split launch is cut for one device.
class Pieces {
public:
    Pieces(const Plan& plan, const Launch& launch, const Split& split, const Device& device);

    uint64_t count() const { return (m_total + m_chunk - 1) / m_chunk; }
    Piece at(uint64_t index) const;

    /// The bytes of one row or element.
    uint64_t unitBytes(const Shape& whole) const { return m_byRows ? whole.pitch() : whole.element.size; }
    /// The piece of that data, as its kernel sees it.
    Shape shapeOf(const Shape& whole, const Piece& piece) const;

private:
    bool m_byRows;
    uint64_t m_halo;
    uint64_t m_total = 1;
    uint64_t m_chunk = 1;
};

} // namespace kernlathe
