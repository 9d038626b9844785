#include "ui/preview/Picture.h"

#include "core/formats/Pixels.h"
#include "core/model/Limits.h"
#include "core/model/Parallel.h"

#include <cstring>

namespace kernlathe::ui {

PicturePtr pictureOf(const Array& array)
{
    const Shape& shape = array.shape;
    const Channels channels = channelsOf(shape.element);
    const Scalar sample = commonScalar(shape.element).value_or(Scalar::Bool);
    const bool hasBrightness = sample == Scalar::UChar || sample == Scalar::UShort || isReal(sample);
    if (shape.extent.size() != 2 || channels == Channels::None || !hasBrightness ||
        std::max(shape.width(), shape.height()) > limits::imageSide)
        return std::make_shared<const Picture>(Picture{array});

    const Type pixel = pixelType(channelsFor(channelCount(channels)), Scalar::UChar);
    auto shown = std::make_unique<Array>(array);
    if (shape.element != pixel) {
        *shown = makeArray({pixel, shape.extent});
        Warnings ignored;
        convertPixels(array, *shown, RealSamples::Clamped, ignored);
    }
    QImage::Format format = pixel.count == 1 ? QImage::Format_Grayscale8 : QImage::Format_RGB888;
    if (pixel.count == 4)
        format = QImage::Format_RGBA8888;
    const auto* bits = reinterpret_cast<const uchar*>(shown->memory->data());
    const auto pitch = static_cast<qsizetype>(shown->shape.pitch());
    const QImage image(
        bits, static_cast<int>(shape.width()), static_cast<int>(shape.height()), pitch, format,
        [](void* owner) { delete static_cast<Array*>(owner); }, shown.release());
    return std::make_shared<const Picture>(Picture{array, image});
}

Array copyOf(const Array& array)
{
    Array copy = makeArray(array.shape);
    forBlocks(array.memory->size(), 8 * limits::MiB, [&](uint64_t begin, uint64_t end) {
        std::memcpy(copy.memory->data() + begin, array.memory->data() + begin, end - begin);
    });
    return copy;
}

} // namespace kernlathe::ui
