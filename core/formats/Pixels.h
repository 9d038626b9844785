#pragma once

#include "core/formats/DataFile.h"

namespace kernlathe {

enum class RealSamples {
    Exact,   ///< A real that goes into an integer sample keeps its value, and must fit.
    Scaled,  ///< 0 to 1 becomes the integer sample's whole range; other values are an error.
    Clamped, ///< As Scaled, but other values become the nearest end. For showing, never for saving.
};

/// Copies pixels between arrays of one count, whose elements have channels (see channelsOf). Samples of 8 and 16 bits
/// scale to each other, and to 0 to 1 as reals. Whatever is lost gets a warning; what does not fit throws an Error.
void convertPixels(const Array& from, const Array& to, RealSamples reals, Warnings& warnings,
                   const std::stop_token& stop = {});

/// The picture as it is meant to be seen, given its EXIF or TIFF orientation of 1 to 8.
void orient(const Array& stored, int orientation, const Array& upright);
Extent orientedExtent(const Extent& stored, int orientation);

} // namespace kernlathe
