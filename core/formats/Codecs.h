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

/// An encoder gets gray, RGB or RGBA pixels that its format can hold.
using Encoder = void (*)(const Array& pixels, QIODevice& device, Warnings& warnings);

/// How files with certain endings are written, and what they can hold.
struct ImageFormat {
    std::vector<std::string> endings; ///< In lower case, with the dot. Messages suggest the first.
    Encoder encode = nullptr;         ///< Null if they can only be read.
    uint64_t longestSide = 0;
    Scalar deepest = Scalar::UChar; ///< UChar, UShort, or Double for samples of any type.
    uint64_t fewestChannels = 1;
    uint64_t mostChannels = 4;
};

/// How far the first bytes of a file show its format.
enum class Signature : uint8_t {
    Absent,
    Short, ///< Other data may start like this by chance, so an ending such as .raw or .csv overrules it.
    Certain
};

/// All that Kernlathe knows of one image format. Dialogs and messages take their endings from here.
struct Codec {
    std::string_view name;
    Signature (*signatureIn)(std::string_view start) = nullptr; ///< Gets the first 32 bytes, or all of a shorter file.
    Decoder decode = nullptr;
    std::vector<ImageFormat> formats;
};

#define KERNLATHE_CODEC(Name) Codec describe##Name();
#include "core/formats/Codecs.inc"

const std::vector<Codec>& allCodecs();

/// Null if the ending, in lower case, is not that of an image that can be written.
const ImageFormat* imageFormatFor(std::string_view ending);

/// Whether `start` has these bytes at that offset.
bool hasBytesAt(std::string_view start, size_t offset, std::string_view bytes);

/// Throws an Error if data of that shape is no picture, or too large for the format.
void checkFits(const ImageFormat& format, const Shape& shape);

void writeImage(const ImageFormat& format, const Array& array, QIODevice& device, Warnings& warnings);

} // namespace kernlathe
