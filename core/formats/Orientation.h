#pragma once

#include "core/formats/DataFile.h"

#include <string_view>

namespace kernlathe {

/// How a stored picture must be turned and mirrored to be upright: 1 to 8, as EXIF and TIFF number it.
using Orientation = int;
constexpr Orientation storedUpright = 1;

/// From EXIF data, with or without the "Exif" that JPEG puts in front. Nothing if it states none.
std::optional<Orientation> exifOrientation(std::string_view exif);
std::optional<Orientation> xmpOrientation(std::string_view xmp);

/// Warns of an orientation that is stated in a place which viewers ignore, and so do we.
void warnIfTurned(std::optional<Orientation> orientation, std::string_view place, Warnings& warnings);

Extent orientedExtent(const Extent& stored, Orientation orientation);
void orient(const Array& stored, Orientation orientation, const Array& upright);

} // namespace kernlathe
