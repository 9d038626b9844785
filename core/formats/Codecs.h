#pragma once

#include "core/formats/DataFile.h"
#include "core/formats/Input.h"
#include "core/formats/Orientation.h"
#include "core/formats/Sink.h"

namespace kernlathe {

/// A decoder calls this once it knows the picture's shape as it is stored, before it allocates anything large, and
/// fills the array that it gets. If that has no memory, only the shape was wanted.
using Prepare = std::function<Array(const Shape& stored, Orientation orientation)>;
using Decoder = void (*)(const Input& input, const Prepare& prepare, Warnings& warnings);

/// Throws an Error if the picture is beyond the limits.
void checkImageSize(const Shape& shape);

/// The warnings of a file that holds more than was read.
constexpr const char* furtherPicturesLeftOut = "it holds several pictures, and only the first is read.";
constexpr const char* furtherFramesLeftOut = "it is an animation, and only its first picture is read.";

void decodeBmp(const Input& input, const Prepare& prepare, Warnings& warnings);
void decodeJpeg(const Input& input, const Prepare& prepare, Warnings& warnings);
void decodePng(const Input& input, const Prepare& prepare, Warnings& warnings);
void decodePnm(const Input& input, const Prepare& prepare, Warnings& warnings);
void decodeTiff(const Input& input, const Prepare& prepare, Warnings& warnings);
void decodeWebp(const Input& input, const Prepare& prepare, Warnings& warnings);

/// Whether the bytes start as a PNM picture does.
bool isPnm(std::string_view start);

/// An encoder gets gray, RGB or RGBA pixels that its format can hold.
using Encoder = void (*)(const Array& pixels, QIODevice& device, Warnings& warnings);

void encodePng(const Array& pixels, QIODevice& device, Warnings& warnings);
void encodeBmp(const Array& pixels, QIODevice& device, Warnings& warnings);
void encodeWebp(const Array& pixels, QIODevice& device, Warnings& warnings);
void encodeJpeg(const Array& pixels, QIODevice& device, Warnings& warnings);
void encodePnm(const Array& pixels, QIODevice& device, Warnings& warnings);
void encodeTiff(const Array& pixels, QIODevice& device, Warnings& warnings);

/// What a format that Kernlathe writes can hold.
struct ImageFormat {
    std::string_view endings;
    Encoder encode;
    uint64_t longestSide;
    Scalar deepest; ///< UChar, UShort, or Double for samples of any type.
    uint64_t fewestChannels = 1;
    uint64_t mostChannels = 4;
};

/// Null if the ending, in lower case, is no image's.
const ImageFormat* imageFormatFor(std::string_view ending);

/// Throws an Error if data of that shape is no picture, or too large for the format.
void checkFits(const ImageFormat& format, const Shape& shape);

void writeImage(const ImageFormat& format, const Array& array, QIODevice& device, Warnings& warnings);

} // namespace kernlathe
