// Qt cannot read gray float TIFF, and premultiplies alpha, so libtiff is called directly.

#include "core/formats/Codecs.h"
#include "core/formats/Pixels.h"
#include "core/model/Limits.h"
#include "core/model/Refuse.h"
#include "core/model/Units.h"

#include <QBuffer>

#include <tiffio.h>

#include <cstring>

namespace kernlathe {
namespace {

/// A TIFF over a Qt device, which keeps libtiff's complaints for the error message.
class Tiff {
public:
    Tiff(QIODevice& device, const char* mode)
    {
        const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(TIFFOpenOptionsAlloc(),
                                                                                       TIFFOpenOptionsFree);
        TIFFOpenOptionsSetErrorHandlerExtR(options.get(), remember, this);
        TIFFOpenOptionsSetWarningHandlerExtR(
            options.get(), [](TIFF*, void*, const char*, const char*, va_list) { return 1; }, nullptr);
        const auto read = [](thandle_t io, void* to, tmsize_t size) -> tmsize_t {
            return of(io).read(static_cast<char*>(to), size);
        };
        const auto write = [](thandle_t io, void* from, tmsize_t size) -> tmsize_t {
            return of(io).write(static_cast<char*>(from), size);
        };
        const auto size = [](thandle_t io) { return static_cast<toff_t>(of(io).size()); };
        m_tiff.reset(TIFFClientOpenExt(
            "TIFF", mode, &device, read, write, seek, [](thandle_t) { return 0; }, size, nullptr, nullptr,
            options.get()));
        check(m_tiff != nullptr);
    }

    TIFF* get() const { return m_tiff.get(); }

    template <typename T>
    T field(uint32_t tag, T otherwise = 0) const
    {
        TIFFGetFieldDefaulted(get(), tag, &otherwise);
        return otherwise;
    }

    void check(bool succeeded) const
    {
        if (!succeeded)
            refuse({}, "the TIFF is damaged, cut short or of an unknown kind ({}).", m_complaint);
    }

private:
    static QIODevice& of(thandle_t io) { return *static_cast<QIODevice*>(io); }

    static toff_t seek(thandle_t io, toff_t offset, int from)
    {
        if (from != SEEK_SET)
            offset += static_cast<toff_t>(from == SEEK_CUR ? of(io).pos() : of(io).size());
        const bool reachable = of(io).isWritable() || offset <= static_cast<toff_t>(of(io).size());
        return reachable && of(io).seek(static_cast<qint64>(offset)) ? offset : ~toff_t{0};
    }

    static int remember(TIFF* /*tiff*/, void* self, const char* /*module*/, const char* format, va_list arguments)
    {
        static_cast<Tiff*>(self)->m_complaint = QString::vasprintf(format, arguments).toStdString();
        return 1;
    }

    std::string m_complaint = "no reason given";
    std::unique_ptr<TIFF, decltype(&TIFFClose)> m_tiff{nullptr, TIFFClose};
};

uint16_t sampleFormatOf(Scalar scalar)
{
    if (isReal(scalar))
        return SAMPLEFORMAT_IEEEFP;
    return isSignedInteger(scalar) ? SAMPLEFORMAT_INT : SAMPLEFORMAT_UINT;
}

std::optional<Scalar> sampleOf(const Tiff& tiff)
{
    const auto format = tiff.field<uint16_t>(TIFFTAG_SAMPLEFORMAT);
    if (format > SAMPLEFORMAT_IEEEFP)
        return std::nullopt;
    return scalarWith(tiff.field<uint16_t>(TIFFTAG_BITSPERSAMPLE), format == SAMPLEFORMAT_IEEEFP,
                      format == SAMPLEFORMAT_INT);
}

/// One strip or tile, of all samples or of one plane.
struct Block {
    uint32_t left = 0;
    uint32_t top = 0;
    uint32_t width = 0;
    uint32_t height = 0;
    uint16_t plane = 0;
    uint16_t samples = 0;
};

void placeBlock(const std::byte* from, const Block& block, bool isGrayWithAlpha, const Array& to)
{
    const Type& pixel = to.shape.element;
    const size_t size = sizeOf(pixel.scalar);
    const uint64_t columns = std::min<uint64_t>(block.width, to.shape.width() - block.left);
    for (uint64_t y = 0; y < block.height && block.top + y < to.shape.height(); ++y) {
        const std::byte* source = from + y * block.width * block.samples * size;
        std::byte* target = to.row(block.top + y) + block.left * pixel.size;
        if (block.samples == pixel.count) {
            std::memcpy(target, source, columns * pixel.size);
            continue;
        }
        for (uint64_t i = 0; i < columns * block.samples; ++i) {
            const uint64_t sample = block.plane + i % block.samples;
            const uint64_t first = isGrayWithAlpha ? 3 * sample : sample;
            for (uint64_t channel = first; channel <= (isGrayWithAlpha && sample == 0 ? 2 : first); ++channel)
                std::memcpy(target + i / block.samples * pixel.size + channel * size, source + i * size, size);
        }
    }
}

void readSamples(const Tiff& tiff, uint16_t samples, const Array& to)
{
    const bool tiled = TIFFIsTiled(tiff.get()) != 0;
    const uint16_t planes = tiff.field<uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE ? samples : 1;
    Block block;
    block.samples = static_cast<uint16_t>(samples / planes);
    block.width = tiff.field<uint32_t>(tiled ? TIFFTAG_TILEWIDTH : TIFFTAG_IMAGEWIDTH);
    block.height = tiled
                       ? tiff.field<uint32_t>(TIFFTAG_TILELENGTH)
                       : std::min(tiff.field<uint32_t>(TIFFTAG_ROWSPERSTRIP), static_cast<uint32_t>(to.shape.height()));
    const Shape blockShape{scalarType(to.shape.element.scalar), {uint64_t{block.width} * block.samples, block.height}};
    tiff.check(blockShape.count() > 0 && blockShape.count() <= 4 * limits::imagePixels);
    const Array buffer = makeArray(blockShape);
    const auto size = static_cast<tmsize_t>(blockShape.bytes());

    for (block.plane = 0; block.plane < planes; ++block.plane) {
        for (block.top = 0; block.top < to.shape.height(); block.top += block.height) {
            for (block.left = 0; block.left < to.shape.width(); block.left += block.width) {
                TIFF* file = tiff.get();
                void* bytes = buffer.memory->data();
                tiff.check((tiled ? TIFFReadEncodedTile(
                                        file, TIFFComputeTile(file, block.left, block.top, 0, block.plane), bytes, size)
                                  : TIFFReadEncodedStrip(file, TIFFComputeStrip(file, block.top, block.plane), bytes,
                                                         size)) > 0);
                placeBlock(buffer.memory->data(), block, samples == 2, to);
            }
        }
    }
}

/// Palettes, bitmaps and YCbCr, which have no more than 8 bits and no alpha to spoil.
void readAsRgba(const Tiff& tiff, const Array& to)
{
    const Array rgba = makeArray({pixelType(Channels::Rgba, Scalar::UChar), to.shape.extent});
    // Asking for the file's own orientation leaves the rows as they are stored.
    tiff.check(TIFFReadRGBAImageOriented(tiff.get(), static_cast<uint32_t>(to.shape.width()),
                                         static_cast<uint32_t>(to.shape.height()),
                                         reinterpret_cast<uint32_t*>(rgba.memory->data()),
                                         tiff.field<uint16_t>(TIFFTAG_ORIENTATION), 1) != 0);
    Warnings none;
    convertPixels(rgba, to, RealSamples::Exact, none);
}

} // namespace

Array decodeTiff(std::string_view bytes, const Prepare& prepare, Warnings& warnings)
{
    QByteArray view = QByteArray::fromRawData(bytes.data(), std::ssize(bytes));
    QBuffer buffer(&view);
    buffer.open(QIODevice::ReadOnly);
    const Tiff tiff(buffer, "rm");
    const auto samples = tiff.field<uint16_t>(TIFFTAG_SAMPLESPERPIXEL);
    const auto photometric = tiff.field<uint16_t>(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
    const std::optional<Scalar> sample = sampleOf(tiff);
    uint16_t extras = 0;
    uint16_t* extraKinds = nullptr;
    TIFFGetField(tiff.get(), TIFFTAG_EXTRASAMPLES, &extras, &extraKinds);

    const bool isPlain = sample && samples >= 1 && samples <= 4 &&
                         (photometric == PHOTOMETRIC_MINISBLACK || photometric == PHOTOMETRIC_RGB);
    if (!isPlain && (extras > 0 || tiff.field<uint16_t>(TIFFTAG_BITSPERSAMPLE) > 8 ||
                     photometric == PHOTOMETRIC_SEPARATED || samples > 3))
        refuse({}, "this kind of TIFF cannot be read exactly. Save it as gray, RGB or RGBA, with 8, 16, 32 or 64 bits "
                   "a sample.");
    Type pixel = pixelType(photometric <= PHOTOMETRIC_MINISBLACK ? Channels::Gray : Channels::Rgb, Scalar::UChar);
    if (isPlain)
        pixel = pixelType(channelsFor(samples == 2 ? 4 : samples), *sample);
    const Shape shape{pixel, {tiff.field<uint32_t>(TIFFTAG_IMAGEWIDTH), tiff.field<uint32_t>(TIFFTAG_IMAGELENGTH)}};
    const int orientation = tiff.field<uint16_t>(TIFFTAG_ORIENTATION);
    Array upright = prepare({pixel, orientedExtent(shape.extent, orientation)});
    if (!upright.memory)
        return upright;

    const Array stored = orientation == ORIENTATION_TOPLEFT ? upright : makeArray(shape);
    if (isPlain)
        readSamples(tiff, samples, stored);
    else
        readAsRgba(tiff, stored);
    if (orientation != ORIENTATION_TOPLEFT)
        orient(stored, orientation, upright);
    if (extras > 0 && extraKinds[0] == EXTRASAMPLE_ASSOCALPHA)
        warnings.emplace_back("its colours are stored multiplied by alpha, and are read as they are.");
    if (TIFFLastDirectory(tiff.get()) == 0)
        warnings.emplace_back("only its first page is read.");
    return upright;
}

void encodeTiff(const Array& pixels, QIODevice& device, Warnings& /*warnings*/)
{
    const Shape& shape = pixels.shape;
    const Tiff tiff(device, shape.bytes() < 3 * limits::GiB ? "w" : "w8");
    const auto set = [&](uint32_t tag, uint64_t value) {
        tiff.check(TIFFSetField(tiff.get(), tag, static_cast<uint32_t>(value)) != 0);
    };
    set(TIFFTAG_IMAGEWIDTH, shape.width());
    set(TIFFTAG_IMAGELENGTH, shape.height());
    set(TIFFTAG_SAMPLESPERPIXEL, shape.element.count);
    set(TIFFTAG_BITSPERSAMPLE, 8 * sizeOf(shape.element.scalar));
    set(TIFFTAG_SAMPLEFORMAT, sampleFormatOf(shape.element.scalar));
    set(TIFFTAG_PHOTOMETRIC, shape.element.count == 1 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB);
    set(TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    set(TIFFTAG_ROWSPERSTRIP, TIFFDefaultStripSize(tiff.get(), 0));
    if (const uint16_t alpha = EXTRASAMPLE_UNASSALPHA; shape.element.count == 4)
        TIFFSetField(tiff.get(), TIFFTAG_EXTRASAMPLES, 1, &alpha);
    // Without compression libtiff leaves the rows that it is given unchanged.
    bool written = true;
    for (uint32_t y = 0; written && y < shape.height(); ++y)
        written = TIFFWriteScanline(tiff.get(), pixels.row(y), y, 0) > 0;
    if (!written || TIFFFlush(tiff.get()) == 0)
        refuse({}, "{}.", device.errorString().toStdString());
}

} // namespace kernlathe
