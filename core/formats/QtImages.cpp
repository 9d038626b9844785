// The formats that Qt reads or writes exactly, once its defaults are overridden.

#include "core/formats/Codecs.h"
#include "core/formats/Pixels.h"
#include "core/model/Refuse.h"

#include <QBuffer>
#include <QImageReader>
#include <QImageWriter>
#include <QtEndian>

#include <cstring>

namespace kernlathe {
namespace {

uint32_t wordAt(std::string_view bytes, size_t offset)
{
    if (offset + 4 > bytes.size())
        refuse({}, "the image is cut short.");
    return qFromLittleEndian<uint32_t>(bytes.data() + offset);
}

/// Qt fills in whatever a BMP lacks.
void checkBmpIsWhole(std::string_view bytes, QSize size)
{
    constexpr uint32_t oldestHeader = 12;
    const bool isOld = wordAt(bytes, 14) == oldestHeader;
    const uint64_t bitsPerPixel = wordAt(bytes, isOld ? 22 : 26) >> 16;
    const uint32_t compression = isOld ? 0 : wordAt(bytes, 30);
    const uint64_t rowBytes = (static_cast<uint64_t>(size.width()) * bitsPerPixel + 31) / 32 * 4;
    const uint64_t pixelBytes =
        compression == 1 || compression == 2 ? wordAt(bytes, 34) : rowBytes * static_cast<uint64_t>(size.height());
    if (wordAt(bytes, 10) + pixelBytes > bytes.size())
        refuse({}, "the image is cut short: it has {} of {} bytes.", bytes.size(), wordAt(bytes, 10) + pixelBytes);
}

Type pixelOf(const QImage& image, bool isColourPalette)
{
    const Scalar sample =
        image.depth() == 64 || image.format() == QImage::Format_Grayscale16 ? Scalar::UShort : Scalar::UChar;
    if (image.hasAlphaChannel())
        return pixelType(Channels::Rgba, sample);
    const bool isGray = image.depth() <= 16 && !isColourPalette && image.allGray();
    return pixelType(isGray ? Channels::Gray : Channels::Rgb, sample);
}

void copyPixels(QImage image, const Array& to)
{
    const Type& pixel = to.shape.element;
    // Qt's own conversion to gray goes through a colour space. A palette's grays are taken from red instead.
    if (pixel.scalar == Scalar::UChar && image.format() != QImage::Format_Grayscale8)
        image.convertTo(pixel.count == 4 ? QImage::Format_RGBA8888 : QImage::Format_RGB888);
    if (image.isNull())
        refuse({}, "there is not enough memory to decode the image.");
    const auto stride = static_cast<uint64_t>(image.depth() / 8);
    for (int y = 0; y < image.height(); ++y) {
        const uchar* from = image.constScanLine(y);
        std::byte* row = to.row(static_cast<uint64_t>(y));
        if (stride == pixel.size) {
            std::memcpy(row, from, to.shape.rowBytes());
            continue;
        }
        for (uint64_t x = 0; x < to.shape.width(); ++x)
            std::memcpy(row + x * pixel.size, from + x * stride, pixel.size);
    }
}

void encodeWithQt(const Array& pixels, const char* name, int quality, QIODevice& device)
{
    const Type& pixel = pixels.shape.element;
    const bool deep = pixel.scalar == Scalar::UShort;
    Array laidOut = pixels;
    QImage::Format format = deep ? QImage::Format_Grayscale16 : QImage::Format_Grayscale8;
    if (pixel.count == 4) {
        format = deep ? QImage::Format_RGBA64 : QImage::Format_RGBA8888;
    } else if (pixel.count == 3 && !deep) {
        format = QImage::Format_RGB888;
    } else if (pixel.count == 3) {
        format = QImage::Format_RGBX64;
        laidOut = makeArray({pixelType(Channels::Rgba, Scalar::UShort), pixels.shape.extent});
        Warnings none;
        convertPixels(pixels, laidOut, RealSamples::Exact, none);
    }
    const Shape& shape = laidOut.shape;
    const QImage image(reinterpret_cast<const uchar*>(laidOut.memory->data()), static_cast<int>(shape.width()),
                       static_cast<int>(shape.height()), static_cast<qsizetype>(shape.pitch()), format);
    QImageWriter writer(&device, name);
    writer.setQuality(quality);
    // Qt's WebP writer skews rows whose length is no multiple of four bytes; a copy pads them.
    if (!writer.write(shape.pitch() % 4 == 0 ? image : image.copy()))
        refuse({}, "{}.", writer.errorString().toStdString());
}

} // namespace

Array decodeWithQt(std::string_view bytes, const Prepare& prepare, Warnings& warnings)
{
    // Kernlathe's own limits apply instead of Qt's 128 MB.
    QImageReader::setAllocationLimit(0);
    QByteArray view = QByteArray::fromRawData(bytes.data(), std::ssize(bytes));
    QBuffer buffer(&view);
    QImageReader reader(&buffer);
    const QSize size = reader.size();
    if (size.isEmpty())
        refuse({}, "the image's header is damaged, or states a size beyond the limits.");
    const Extent extent{static_cast<uint64_t>(size.width()), static_cast<uint64_t>(size.height())};
    checkImageSize({pixelType(Channels::Gray, Scalar::UChar), extent});
    if (bytes.starts_with("BM"))
        checkBmpIsWhole(bytes, size);
    if (reader.imageCount() > 1)
        warnings.emplace_back("only its first frame is read.");

    QImage image = reader.read();
    if (image.isNull() || image.size() != size)
        refuse({}, "the image is damaged or cut short.");
    constexpr size_t pngColourType = 25;
    Array array = prepare({pixelOf(image, bytes[1] == 'P' && bytes[pngColourType] == 3), extent});
    if (array.memory)
        copyPixels(std::move(image), array);
    return array;
}

void encodePng(const Array& pixels, QIODevice& device, Warnings& /*warnings*/)
{
    // For PNG the quality only trades size for time.
    encodeWithQt(pixels, "png", 70, device);
}

void encodeJpeg(const Array& pixels, QIODevice& device, Warnings& warnings)
{
    warnings.emplace_back("JPEG does not keep the exact values. PNG does.");
    encodeWithQt(pixels, "jpeg", 95, device);
}

void encodeWebp(const Array& pixels, QIODevice& device, Warnings& warnings)
{
    const auto hidesColour = [&](uint64_t index) {
        const auto pixel = qFromLittleEndian<uint32_t>(pixels.at(index));
        return pixel != 0 && pixel >> 24 == 0;
    };
    for (uint64_t index = 0; pixels.shape.element.count == 4 && index < pixels.shape.count(); ++index) {
        if (hidesColour(index)) {
            warnings.emplace_back("WebP does not keep the colour of wholly transparent pixels. PNG does.");
            break;
        }
    }
    // Only at 100 is it lossless.
    encodeWithQt(pixels, "webp", 100, device);
}

void encodeBmp(const Array& pixels, QIODevice& device, Warnings& warnings)
{
    if (pixels.shape.element.count < 4) {
        encodeWithQt(pixels, "bmp", -1, device);
        return;
    }
    // Qt would drop the alpha. This is a BITMAPV4HEADER with masks, for rows from the top down.
    const Array bgra = makeArray({pixelType(Channels::Bgra, Scalar::UChar), pixels.shape.extent});
    convertPixels(pixels, bgra, RealSamples::Exact, warnings);
    constexpr uint32_t start = 14 + 108;
    constexpr uint32_t pixelsPerMetre = 2835;
    constexpr uint32_t sRgb = 0x73524742;
    const auto size = static_cast<uint32_t>(bgra.shape.bytes());
    const std::array<uint32_t, 30> header{start + size,
                                          0,
                                          start,
                                          108,
                                          static_cast<uint32_t>(bgra.shape.width()),
                                          static_cast<uint32_t>(0 - bgra.shape.height()),
                                          1 | 32 << 16,
                                          3,
                                          size,
                                          pixelsPerMetre,
                                          pixelsPerMetre,
                                          0,
                                          0,
                                          0xFF0000,
                                          0xFF00,
                                          0xFF,
                                          0xFF000000,
                                          sRgb};
    writeBytes("BM", device);
    writeBytes({reinterpret_cast<const char*>(header.data()), sizeof header}, device);
    writeRows(bgra, device);
}

} // namespace kernlathe
