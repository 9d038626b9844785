#include "core/base/Limits.h"
#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/formats/Codecs.h"
#include "core/formats/Pixels.h"

#include <QByteArray>
#include <QScopeGuard>
#include <QtEndian>

#include <png.h>

#include <algorithm>
#include <cstring>

namespace kernlathe {
namespace {

constexpr std::string_view pngSignature = "\x89PNG\r\n\x1a\n";

/// What libpng would tell only after the pixels, or not at all.
struct PngExtras {
    explicit PngExtras(const Input& input)
    {
        for (uint64_t at = pngSignature.size(); at + 12 <= input.size();) {
            const std::string start = input.textAt(at, 8);
            const auto length = qFromBigEndian<uint32_t>(start.data());
            const std::string type = start.substr(4);
            if (type == "IEND" || !std::ranges::all_of(type, isWordCharacter))
                break;
            if (type == "eXIf" && !orientation)
                orientation = exifOrientation(input.textAt(at + 8, std::min<uint64_t>(length, limits::MiB)));
            isAnimated = isAnimated || type == "fdAT";
            at += uint64_t{length} + 12;
        }
    }

    std::optional<Orientation> orientation;
    bool isAnimated = false;
};

/// libpng's handler of errors must not return, and leaves the state fit to be destroyed. Ours throws.
class PngReader {
public:
    explicit PngReader(const Input& input)
        : m_input(input), m_cursor(input), m_png(png_create_read_struct(PNG_LIBPNG_VER_STRING, this, fail, remember)),
          m_info(png_create_info_struct(m_png))
    {
    }
    ~PngReader() { png_destroy_read_struct(&m_png, &m_info, nullptr); }
    PngReader(const PngReader&) = delete;
    PngReader& operator=(const PngReader&) = delete;

    void read(const Prepare& prepare, Warnings& warnings)
    {
        readHeader();
        const bool hasPalette = png_get_color_type(m_png, m_info) == PNG_COLOR_TYPE_PALETTE;
        const PngExtras extras(m_input);
        const Array to = prepare(shape(), extras.orientation.value_or(storedUpright));
        if (!to.memory)
            return;
        if (hasPalette) {
            // libpng's own expansion would make a colour that the palette lacks black.
            const Array indices = makeArray({scalarType(Scalar::UChar), to.shape.extent});
            const Array colours = palette(to.shape.element);
            png_set_packing(m_png);
            readRows(indices);
            lookUpColours(indices, colours, to);
        } else {
            png_set_expand(m_png);
            if (to.shape.element.count == 4)
                png_set_gray_to_rgb(m_png);
            png_set_swap(m_png);
            readRows(to);
        }

        for (const std::string& complaint : m_complaints)
            judge(complaint, warnings);
        if (extras.isAnimated)
            warnings.emplace_back(furtherFramesLeftOut);
        if (m_input.textAt(m_cursor.position(), pngSignature.size()) == pngSignature)
            warnings.emplace_back(furtherPicturesLeftOut);
        if (!extras.orientation)
            warnOfOrientationInText(warnings);
    }

private:
    [[noreturn]] static void fail(png_structp /*png*/, const char* complaint)
    {
        refuse({}, "the image is damaged or cut short ({}).", complaint);
    }

    static void remember(png_structp png, const char* complaint)
    {
        std::vector<std::string>& complaints = static_cast<PngReader*>(png_get_error_ptr(png))->m_complaints;
        // No other chunk decides what the pixels are.
        const std::string_view chunk = std::string_view(complaint).substr(0, 4);
        if ((chunk == "IDAT" || chunk == "tRNS") && std::ranges::count(complaints, complaint) == 0)
            complaints.emplace_back(complaint);
    }

    void judge(const std::string& complaint, Warnings& warnings) const
    {
        if (complaint.starts_with("tRNS"))
            warnings.push_back(fmt::format("its transparency is damaged, and may be left out ({}).", complaint));
        else if (complaint.find("Too m") != npos || complaint.find("Extra compressed") != npos)
            warnings.push_back(fmt::format("it has more data than its size needs, which is left out ({}).", complaint));
        else
            fail(m_png, complaint.c_str());
    }

    void readHeader()
    {
        if (!m_info)
            throw std::bad_alloc();
        png_set_read_fn(m_png, this, [](png_structp png, png_bytep to, size_t size) {
            PngReader& self = *static_cast<PngReader*>(png_get_io_ptr(png));
            if (self.m_cursor.position() + size > self.m_input.size())
                refuse({}, "the image is cut short.");
            self.m_cursor.read(std::as_writable_bytes(std::span(to, size)));
        });
        // Kernlathe's own limits apply.
        png_set_user_limits(m_png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
        png_set_chunk_malloc_max(m_png, 64 * limits::MiB);
        // Of the chunks that the pixels do not need, only text is looked at.
        png_set_keep_unknown_chunks(m_png, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
        png_set_keep_unknown_chunks(m_png, PNG_HANDLE_CHUNK_AS_DEFAULT,
                                    reinterpret_cast<png_const_bytep>("tEXt\0zTXt\0iTXt"), 3);
        png_read_info(m_png, m_info);
    }

    Shape shape() const
    {
        const png_byte type = png_get_color_type(m_png, m_info);
        Channels channels = (type & PNG_COLOR_MASK_COLOR) != 0 ? Channels::Rgb : Channels::Gray;
        if ((type & PNG_COLOR_MASK_ALPHA) != 0 || png_get_valid(m_png, m_info, PNG_INFO_tRNS) != 0)
            channels = Channels::Rgba;
        return {pixelType(channels, png_get_bit_depth(m_png, m_info) == 16 ? Scalar::UShort : Scalar::UChar),
                {png_get_image_width(m_png, m_info), png_get_image_height(m_png, m_info)}};
    }

    Array palette(const Type& pixel) const
    {
        png_colorp colours = nullptr;
        png_bytep alphas = nullptr;
        int colourCount = 0;
        int alphaCount = 0;
        png_get_PLTE(m_png, m_info, &colours, &colourCount);
        png_get_tRNS(m_png, m_info, &alphas, &alphaCount, nullptr);
        Array entries = makeArray({pixel, {static_cast<uint64_t>(colourCount)}});
        for (int i = 0; i < colourCount; ++i) {
            const std::array<png_byte, 4> rgba{colours[i].red, colours[i].green, colours[i].blue,
                                               i < alphaCount ? alphas[i] : png_byte{255}};
            std::memcpy(entries.at(static_cast<uint64_t>(i)), rgba.data(), pixel.size);
        }
        return entries;
    }

    void readRows(const Array& to)
    {
        const int passes = png_set_interlace_handling(m_png);
        png_read_update_info(m_png, m_info);
        if (png_get_rowbytes(m_png, m_info) != to.shape.rowBytes())
            fail(m_png, "its rows have an unexpected length");
        for (int pass = 0; pass < passes; ++pass) {
            for (uint64_t y = 0; y < to.shape.height(); ++y)
                png_read_row(m_png, reinterpret_cast<png_bytep>(to.row(y)), nullptr);
        }
        png_read_end(m_png, m_info);
    }

    void warnOfOrientationInText(Warnings& warnings) const
    {
        png_textp texts = nullptr;
        const int count = png_get_text(m_png, m_info, &texts, nullptr);
        for (const png_text& text : std::span(texts, static_cast<size_t>(count))) {
            const std::string_view key = text.key;
            if (key == "XML:com.adobe.xmp")
                warnIfTurned(xmpOrientation(text.text), "its XMP", warnings);
            if (key != "Raw profile type exif" && key != "Raw profile type APP1")
                continue;
            // Before PNG had a chunk for EXIF, programs wrote a line each for its name and its length, then
            // hexadecimal.
            std::string_view rest = trimmed(text.text);
            takeLine(rest);
            takeLine(rest);
            const QByteArray exif = QByteArray::fromHex(QByteArray(rest.data(), std::ssize(rest)));
            warnIfTurned(exifOrientation(exif.toStdString()), "the EXIF in its comments", warnings);
        }
    }

    const Input& m_input;
    InputCursor m_cursor;
    std::vector<std::string> m_complaints;
    png_structp m_png;
    png_infop m_info;
};

void decodePng(const Input& input, const Prepare& prepare, Warnings& warnings)
{
    PngReader(input).read(prepare, warnings);
}

void encodePng(const Array& pixels, QIODevice& device, Warnings& /*warnings*/)
{
    png_structp png = png_create_write_struct(
        PNG_LIBPNG_VER_STRING, nullptr, [](png_structp, const char* complaint) { refuse({}, "{}.", complaint); },
        [](png_structp, const char*) {});
    png_infop info = png_create_info_struct(png);
    const auto destroy = qScopeGuard([&] { png_destroy_write_struct(&png, &info); });
    if (!info)
        throw std::bad_alloc();
    const auto write = [](png_structp writer, png_bytep bytes, size_t size) {
        writeBytes({reinterpret_cast<const char*>(bytes), size}, *static_cast<QIODevice*>(png_get_io_ptr(writer)));
    };
    png_set_write_fn(png, &device, write, [](png_structp) {});
    // Higher levels take several times as long, for files that are little smaller.
    png_set_compression_level(png, 2);

    const Shape& shape = pixels.shape;
    int colourType = shape.element.count == 1 ? PNG_COLOR_TYPE_GRAY : PNG_COLOR_TYPE_RGB;
    if (shape.element.count == 4)
        colourType = PNG_COLOR_TYPE_RGB_ALPHA;
    png_set_IHDR(png, info, static_cast<uint32_t>(shape.width()), static_cast<uint32_t>(shape.height()),
                 static_cast<int>(8 * sizeOf(shape.element.scalar)), colourType, PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_write_info(png, info);
    png_set_swap(png);
    for (uint64_t y = 0; y < shape.height(); ++y)
        png_write_row(png, reinterpret_cast<png_const_bytep>(pixels.row(y)));
    png_write_end(png, nullptr);
}

Signature signatureOfPng(std::string_view start)
{
    return start.starts_with("\x89PNG\r\n\x1a\n") ? Signature::Certain : Signature::Absent;
}

} // namespace

Codec describePng()
{
    return {"PNG", signatureOfPng, decodePng, {{{".png"}, encodePng, limits::imageSide, Scalar::UShort}}};
}

} // namespace kernlathe
