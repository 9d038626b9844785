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
                   const std::stop_token& stop = {}, bool expectsRounding = false);

/// Gives each pixel the palette's element at its index, which is a uchar or a ushort. One past the palette is an Error.
void lookUpColours(const Array& indices, const Array& palette, const Array& to);

/// One of a row's samples of up to 16 bits, which are packed from each byte's highest bit down.
uint32_t packedSample(const std::byte* row, uint64_t index, uint32_t bits);

/// A sample of 0 to `most` as the nearest of 0 to `full`.
constexpr uint64_t scaledSample(uint64_t sample, uint64_t most, uint64_t full)
{
    return (sample * full + most / 2) / most;
}

} // namespace kernlathe
