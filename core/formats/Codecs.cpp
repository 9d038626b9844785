#include "core/formats/Codecs.h"

#include "core/base/Limits.h"
#include "core/base/Refuse.h"
#include "core/formats/Pixels.h"

#include <algorithm>

namespace kernlathe {
namespace {

Array converted(const Array& array, const Type& pixel, Warnings& warnings)
{
    if (array.shape.element == pixel)
        return array;
    Array pixels = makeArray({pixel, array.shape.extent});
    convertPixels(array, pixels, pixel.scalar > Scalar::UShort ? RealSamples::Exact : RealSamples::Scaled, warnings);
    return pixels;
}

/// Whether reals are all samples of 8 bits over 255, or other integers all 0 to 255.
bool fitsEightBits(const Array& array)
{
    try {
        Warnings losses;
        converted(array, pixelType(channelsOf(array.shape.element), Scalar::UChar), losses);
        return losses.empty();
    } catch (const Error&) {
        return false;
    }
}

} // namespace

void checkImageSize(const Shape& shape)
{
    if (shape.width() > limits::imageSide || shape.height() > limits::imageSide || shape.count() > limits::imagePixels)
        refuse({}, "an image of {} is too large; the limits are {} pixels a side and {} in all.",
               toString(shape.extent), limits::imageSide, limits::imagePixels);
    checkShape(shape);
}

const std::vector<Codec>& allCodecs()
{
    static const std::vector<Codec> table{
#define KERNLATHE_CODEC(Name) describe##Name(),
#include "core/formats/Codecs.inc"
    };
    return table;
}

const ImageFormat* imageFormatFor(std::string_view ending)
{
    for (const Codec& codec : allCodecs()) {
        for (const ImageFormat& format : codec.formats) {
            if (format.encode && std::ranges::count(format.endings, ending) > 0)
                return &format;
        }
    }
    return nullptr;
}

std::vector<std::string> imageEndings()
{
    std::vector<std::string> endings;
    for (const Codec& codec : allCodecs()) {
        for (const ImageFormat& format : codec.formats)
            endings.insert(endings.end(), format.endings.begin(), format.endings.end());
    }
    return endings;
}

bool hasBytesAt(std::string_view start, size_t offset, std::string_view bytes)
{
    return start.size() >= offset && start.substr(offset).starts_with(bytes);
}

void checkFits(const ImageFormat& format, const Shape& shape)
{
    if (channelsOf(shape.element) == Channels::None || shape.depth() > 1)
        refuse({},
               "{} cannot be saved as a picture, which needs rows of pixels with one, three or four numbers of one "
               "type. Save it as .npy, .csv or .raw.",
               toString(shape));
    if (std::max(shape.width(), shape.height()) > format.longestSide)
        refuse({}, "{} is too large for this format, which holds {} pixels a side.", toString(shape.extent),
               format.longestSide);
    checkImageSize(shape);
}

void writeImage(const ImageFormat& format, const Array& array, QIODevice& device, Warnings& warnings)
{
    const std::vector<Leaf> leaves = leavesOf(array.shape.element);
    Scalar sample = leaves.at(0).scalar == Scalar::Bool ? Scalar::UChar : leaves[0].scalar;
    if (format.deepest == Scalar::UChar)
        sample = Scalar::UChar;
    else if (format.deepest == Scalar::UShort && sample != Scalar::UChar && sample != Scalar::UShort)
        sample = fitsEightBits(array) ? Scalar::UChar : Scalar::UShort;
    const Channels channels =
        channelsFor(std::clamp<uint64_t>(leaves.size(), format.fewestChannels, format.mostChannels));
    format.encode(converted(array, pixelType(channels, sample), warnings), device, warnings);
}

} // namespace kernlathe
