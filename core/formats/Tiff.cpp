#include "core/base/Limits.h"
#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/formats/Codecs.h"
#include "core/formats/Pixels.h"
#include "core/formats/TiffFile.h"

#include <algorithm>
#include <cstring>

namespace kernlathe {
namespace {

uint16_t sampleFormatOf(Scalar scalar)
{
    if (isReal(scalar))
        return SAMPLEFORMAT_IEEEFP;
    return isSignedInteger(scalar) ? SAMPLEFORMAT_INT : SAMPLEFORMAT_UINT;
}

[[noreturn]] void unsupportedTiff(std::string_view what)
{
    refuse({}, "a TIFF with {} cannot be read. Save it as gray, RGB or RGBA, with 8, 16, 32 or 64 bits a sample.",
           what);
}

/// What one of the file's directories holds.
struct TiffPage {
    explicit TiffPage(const TiffFile& tiff)
        : offset(TIFFCurrentDirOffset(tiff.get())),
          pixels(uint64_t{tiff.field<uint32_t>(TIFFTAG_IMAGEWIDTH)} * tiff.field<uint32_t>(TIFFTAG_IMAGELENGTH)),
          isReduced((tiff.field<uint32_t>(TIFFTAG_SUBFILETYPE) & FILETYPE_REDUCEDIMAGE) != 0),
          isMask((tiff.field<uint32_t>(TIFFTAG_SUBFILETYPE) & FILETYPE_MASK) != 0)
    {
    }

    bool isPicture() const { return !isReduced && !isMask; }

    uint64_t offset;
    uint64_t pixels;
    bool isReduced;
    bool isMask;
};

/// The directories up to the second picture, which shows that there are more. A thumbnail may hold its picture.
std::vector<TiffPage> firstPages(const TiffFile& tiff, Warnings& warnings)
{
    constexpr size_t most = 256;
    std::vector<TiffPage> pages;
    std::vector<uint64_t> nested;
    for (bool isLast = false; !isLast && pages.size() < most;) {
        pages.emplace_back(tiff);
        uint16_t count = 0;
        uint64_t* offsets = nullptr;
        if (TIFFGetField(tiff.get(), TIFFTAG_SUBIFD, &count, &offsets) != 0)
            nested.insert(nested.end(), offsets, offsets + count);
        if (std::ranges::count_if(pages, &TiffPage::isPicture) > 1)
            return pages;
        isLast = TIFFLastDirectory(tiff.get()) != 0;
        if (!isLast && TIFFReadDirectory(tiff.get()) == 0) {
            warnings.emplace_back("a further page is damaged or cut short, and is left out.");
            break;
        }
    }
    for (size_t i = 0; i < nested.size() && i < most; ++i) {
        if (TIFFSetSubDirectory(tiff.get(), nested[i]) != 0)
            pages.emplace_back(tiff);
    }
    return pages;
}

/// The offset of the directory of the first picture that is no thumbnail.
uint64_t mainPicture(const Input& input, Warnings& warnings)
{
    const TiffFile tiff(input);
    const std::vector<TiffPage> pages = firstPages(tiff, warnings);
    tiff.check(true);
    auto found = std::ranges::find_if(pages, &TiffPage::isPicture);
    if (found == pages.end()) {
        found = std::ranges::max_element(pages, {}, &TiffPage::pixels);
        warnings.emplace_back("it holds only thumbnails or masks, and the largest is read.");
    } else if (std::ranges::any_of(pages, &TiffPage::isMask)) {
        warnings.emplace_back("its transparency mask is left out.");
    }
    if (std::ranges::count_if(pages, &TiffPage::isPicture) > 1)
        warnings.emplace_back("it has several pages, and only its first page is read.");
    return found->offset;
}

/// Microscopes' programs store a stack behind its first slice, and say so in ways of their own.
bool hidesStack(const TiffFile& tiff)
{
    constexpr uint32_t metaMorphPlanes = 33629;
    const std::string_view description = tiff.field<const char*>(TIFFTAG_IMAGEDESCRIPTION, "");
    uint32_t planes = 0;
    void* values = nullptr;
    if (TIFFFindField(tiff.get(), metaMorphPlanes, TIFF_ANY))
        TIFFGetField(tiff.get(), metaMorphPlanes, &planes, &values);
    return planes > 1 || description.find("\"truncated\": true") != npos ||
           (description.starts_with("ImageJ=") && description.find("\nimages=") != npos &&
            description.find("\nimages=1\n") == npos);
}

/// One strip or tile, of all samples or of one plane.
struct TiffBlock {
    uint64_t left = 0;
    uint64_t top = 0;
    uint64_t width = 0;
    uint64_t height = 0;
    uint64_t pitch = 0;
    uint16_t plane = 0;
    uint16_t samples = 0;
};

class TiffReader {
public:
    TiffReader(const Input& input, uint64_t directory) : m_tiff(input)
    {
        if (directory != TIFFCurrentDirOffset(m_tiff.get()))
            m_tiff.check(TIFFSetSubDirectory(m_tiff.get(), directory) != 0);
        m_samples = m_tiff.field<uint16_t>(TIFFTAG_SAMPLESPERPIXEL);
        m_bits = m_tiff.field<uint16_t>(TIFFTAG_BITSPERSAMPLE);
        m_colours = m_tiff.field<uint16_t>(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
        m_isPlanar = m_samples > 1 && m_tiff.field<uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
        if (m_colours == PHOTOMETRIC_YCBCR && !m_isPlanar &&
            m_tiff.field<uint16_t>(TIFFTAG_COMPRESSION) == COMPRESSION_JPEG) {
            TIFFSetField(m_tiff.get(), TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
            m_colours = PHOTOMETRIC_RGB;
        }
        checkColours();
        m_sample = sampleType();
        if (m_isPlanar && slices() > 1 && TIFFIsTiled(m_tiff.get()) == 0)
            unsupportedTiff("a volume in separate planes");
    }

    void read(const Prepare& prepare, Warnings& warnings)
    {
        const Array colours = m_colours == PHOTOMETRIC_PALETTE ? palette() : Array{};
        const Type pixel =
            colours.memory ? colours.shape.element : pixelType(channelsFor(m_samples == 2 ? 4 : m_samples), m_sample);
        const Extent extent{m_tiff.field<uint32_t>(TIFFTAG_IMAGEWIDTH), m_tiff.field<uint32_t>(TIFFTAG_IMAGELENGTH)};
        const Array to = prepare({pixel, extent}, m_tiff.field<uint16_t>(TIFFTAG_ORIENTATION, storedUpright));
        if (!to.memory)
            return;
        const Array samples = colours.memory ? makeArray({scalarType(m_sample), extent}) : to;
        m_tiff.checkDecoding([&] { isConverted() ? readConverted(samples) : readBlocks(samples); }, warnings);
        if (colours.memory)
            lookUpColours(samples, colours, to);
        addWarnings(warnings);
    }

private:
    bool isConverted() const { return m_colours == PHOTOMETRIC_YCBCR || m_colours == PHOTOMETRIC_CIELAB; }
    bool isPacked() const { return m_bits != 8 * sizeOf(m_sample); }
    uint32_t slices() const { return m_tiff.field<uint32_t>(TIFFTAG_IMAGEDEPTH); }

    void checkColours() const
    {
        bool suits = false;
        switch (m_colours) {
        case PHOTOMETRIC_MINISBLACK: suits = m_samples >= 1 && m_samples <= 4; break;
        case PHOTOMETRIC_MINISWHITE: suits = m_samples == 1 || m_samples == 2; break;
        case PHOTOMETRIC_RGB: suits = m_samples == 3 || m_samples == 4; break;
        case PHOTOMETRIC_PALETTE: suits = m_samples == 1 && m_bits <= 16; break;
        case PHOTOMETRIC_YCBCR:
        case PHOTOMETRIC_CIELAB: suits = m_samples == 3 && m_bits == 8; break;
        case PHOTOMETRIC_SEPARATED: unsupportedTiff("CMYK colours");
        case PHOTOMETRIC_LOGL:
        case PHOTOMETRIC_LOGLUV: unsupportedTiff("LogLuv colours");
        case PHOTOMETRIC_CFA: unsupportedTiff("a camera's raw mosaic");
        default: unsupportedTiff(fmt::format("photometric interpretation {}", m_colours));
        }
        if (!suits)
            unsupportedTiff(
                fmt::format("{} of {} bits in {}", counted(m_samples, "sample"), m_bits,
                            m_colours == PHOTOMETRIC_PALETTE ? "a palette picture" : "a pixel of its kind"));
    }

    Scalar sampleType() const
    {
        const auto format = m_tiff.field<uint16_t>(TIFFTAG_SAMPLEFORMAT);
        const bool isUnsigned = format == SAMPLEFORMAT_UINT || format == SAMPLEFORMAT_VOID;
        if (format > SAMPLEFORMAT_VOID)
            unsupportedTiff("complex samples");
        if (!isUnsigned && m_colours != PHOTOMETRIC_MINISBLACK && m_colours != PHOTOMETRIC_RGB)
            unsupportedTiff("signed or float samples that are inverted, indexed or converted");
        if (isUnsigned && m_bits >= 1 && m_bits <= 16)
            return m_bits <= 8 ? Scalar::UChar : Scalar::UShort;
        const std::optional<Scalar> sample =
            scalarWith(m_bits, format == SAMPLEFORMAT_IEEEFP, format == SAMPLEFORMAT_INT);
        if (!sample || *sample == Scalar::Bool)
            unsupportedTiff(fmt::format("{} bits a sample", m_bits));
        return *sample;
    }

    /// A palette has 16 bits, in which programs store 8 by repeating them, in the high byte, or in the low byte.
    Array palette() const
    {
        std::array<uint16_t*, 3> maps{};
        m_tiff.check(TIFFGetField(m_tiff.get(), TIFFTAG_COLORMAP, maps.data(), &maps[1], &maps[2]) != 0);
        const uint64_t count = uint64_t{1} << m_bits;
        std::vector<uint16_t> levels(3 * count);
        for (uint64_t i = 0; i < 3 * count; ++i)
            levels[i] = maps[i % 3][i / 3];
        for (const int factor : {257, 256, 1}) {
            if (!std::ranges::all_of(levels, [&](int level) { return level % factor == 0 && level / factor < 256; }))
                continue;
            Array narrow = makeArray({pixelType(Channels::Rgb, Scalar::UChar), {count}});
            std::ranges::transform(levels, narrow.memory->data(),
                                   [&](int level) { return static_cast<std::byte>(level / factor); });
            return narrow;
        }
        Array deep = makeArray({pixelType(Channels::Rgb, Scalar::UShort), {count}});
        std::memcpy(deep.memory->data(), levels.data(), deep.shape.bytes());
        return deep;
    }

    void placeBlock(const std::byte* from, const TiffBlock& block, const Array& to) const
    {
        const Type& pixel = to.shape.element;
        const size_t size = sizeOf(m_sample);
        const bool packed = isPacked();
        const bool isInverted = m_colours == PHOTOMETRIC_MINISWHITE;
        const uint64_t full = highestOf(m_sample).bits;
        const uint64_t columns = std::min(block.width, to.shape.width() - block.left);
        for (uint64_t y = 0; y < block.height && block.top + y < to.shape.height(); ++y) {
            const std::byte* source = from + y * block.pitch;
            std::byte* target = to.row(block.top + y) + block.left * pixel.size;
            if (block.samples == pixel.count && !packed && !isInverted) {
                std::memcpy(target, source, columns * pixel.size);
                continue;
            }
            for (uint64_t x = 0, i = 0; x < columns; ++x, target += pixel.size) {
                for (uint64_t sample = block.plane; sample < block.plane + block.samples; ++sample, ++i) {
                    uint64_t value = 0;
                    if (packed)
                        value = m_levels[packedSample(source, i, m_bits)];
                    for (size_t byte = 0; !packed && byte < size; ++byte)
                        value |= static_cast<uint64_t>(source[i * size + byte]) << 8 * byte;
                    if (isInverted && sample == 0)
                        value = full - value;
                    // Gray with alpha becomes RGBA.
                    const uint64_t first = m_samples == 2 ? 3 * sample : sample;
                    const uint64_t end = m_samples == 2 && sample == 0 ? 3 : first + 1;
                    for (uint64_t byte = first * size; byte < end * size; ++byte)
                        target[byte] = static_cast<std::byte>(value >> 8 * (byte & (size - 1)));
                }
            }
        }
    }

    void readBlocks(const Array& to)
    {
        for (uint64_t value = 0; isPacked() && value >> m_bits == 0; ++value)
            m_levels.push_back(m_colours == PHOTOMETRIC_PALETTE
                                   ? value
                                   : scaledSample(value, (1U << m_bits) - 1, highestOf(m_sample).bits));
        TIFF* file = m_tiff.get();
        const bool isTiled = TIFFIsTiled(file) != 0;
        const uint64_t height = to.shape.height();
        TiffBlock block;
        block.samples = m_isPlanar ? 1 : m_samples;
        block.width = m_tiff.field<uint32_t>(isTiled ? TIFFTAG_TILEWIDTH : TIFFTAG_IMAGEWIDTH);
        block.height = isTiled ? m_tiff.field<uint32_t>(TIFFTAG_TILELENGTH)
                               : std::min<uint64_t>(m_tiff.field<uint32_t>(TIFFTAG_ROWSPERSTRIP), height);
        block.pitch = (block.width * block.samples * m_bits + 7) / 8;
        m_tiff.check(block.width * block.height > 0 && block.width * block.height <= 4 * limits::imagePixels);
        const bool needsNoBuffer = !isTiled && !isPacked() && m_colours != PHOTOMETRIC_MINISWHITE &&
                                   block.samples == to.shape.element.count && block.pitch == to.shape.pitch();
        const MemoryPtr buffer = needsNoBuffer ? nullptr : allocateOnHeap(block.pitch * block.height);

        for (block.plane = 0; block.plane < m_samples / block.samples; ++block.plane) {
            for (block.top = 0; block.top < height; block.top += block.height) {
                const auto size = static_cast<tmsize_t>(
                    block.pitch * (isTiled ? block.height : std::min(block.height, height - block.top)));
                for (block.left = 0; block.left < to.shape.width(); block.left += block.width) {
                    const auto left = static_cast<uint32_t>(block.left);
                    const auto top = static_cast<uint32_t>(block.top);
                    std::byte* bytes = buffer ? buffer->data() : to.row(top);
                    m_tiff.check((isTiled ? TIFFReadEncodedTile(file, TIFFComputeTile(file, left, top, 0, block.plane),
                                                                bytes, size)
                                          : TIFFReadEncodedStrip(file, TIFFComputeStrip(file, top, block.plane), bytes,
                                                                 size)) == size);
                    if (buffer)
                        placeBlock(bytes, block, to);
                }
            }
        }
    }

    void readConverted(const Array& to) const
    {
        const Array rgba = makeArray({pixelType(Channels::Rgba, Scalar::UChar), to.shape.extent});
        // Asking for the file's own orientation leaves the rows as they are stored.
        m_tiff.check(TIFFReadRGBAImageOriented(m_tiff.get(), static_cast<uint32_t>(to.shape.width()),
                                               static_cast<uint32_t>(to.shape.height()),
                                               reinterpret_cast<uint32_t*>(rgba.memory->data()),
                                               m_tiff.field<uint16_t>(TIFFTAG_ORIENTATION), 1) != 0);
        Warnings none;
        convertPixels(rgba, to, RealSamples::Exact, none);
    }

    void addWarnings(Warnings& warnings) const
    {
        uint16_t extras = 0;
        uint16_t* extraKinds = nullptr;
        TIFFGetField(m_tiff.get(), TIFFTAG_EXTRASAMPLES, &extras, &extraKinds);
        if (extras > 0 && extraKinds[0] == EXTRASAMPLE_ASSOCALPHA)
            warnings.emplace_back("its colours are stored multiplied by alpha, and are read as they are.");
        if (m_colours == PHOTOMETRIC_CIELAB)
            warnings.emplace_back("its colours were converted from CIELAB to RGB, which is not exact.");
        if (m_colours != PHOTOMETRIC_PALETTE && isPacked() && 8 % m_bits != 0)
            warnings.push_back(fmt::format("its samples of 0 to {} were scaled to 0 to {}.", (1U << m_bits) - 1,
                                           highestOf(m_sample).bits));
        if (slices() > 1)
            warnings.push_back(fmt::format(
                "it is a volume of {} slices, and only the first is read. Save a volume as .npy.", slices()));
        else if (TIFFLastDirectory(m_tiff.get()) != 0 && hidesStack(m_tiff))
            warnings.emplace_back("it is a stack of slices, and only the first is read. Save a volume as .npy.");
    }

    TiffFile m_tiff;
    uint16_t m_samples = 0;
    uint16_t m_bits = 0;
    uint16_t m_colours = 0; ///< The photometric interpretation.
    bool m_isPlanar = false;
    Scalar m_sample = Scalar::UChar;
    std::vector<uint64_t> m_levels; ///< What each value of a packed sample becomes.
};

void decodeTiff(const Input& input, const Prepare& prepare, Warnings& warnings)
{
    TiffReader(input, mainPicture(input, warnings)).read(prepare, warnings);
}

void encodeTiff(const Array& pixels, QIODevice& device, Warnings& /*warnings*/)
{
    const Shape& shape = pixels.shape;
    const TiffFile tiff(device, shape.bytes() >= 3 * limits::GiB);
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
    for (uint32_t y = 0; y < shape.height(); ++y)
        tiff.check(TIFFWriteScanline(tiff.get(), pixels.row(y), y, 0) > 0);
    tiff.check(TIFFFlush(tiff.get()) != 0);
}

Signature signatureOfTiff(std::string_view start)
{
    using namespace std::string_view_literals;
    const std::array marks{"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv};
    return std::ranges::count(marks, start.substr(0, 4)) > 0 ? Signature::Certain : Signature::Absent;
}

} // namespace

Codec describeTiff()
{
    return {"TIFF", signatureOfTiff, decodeTiff, {{{".tiff", ".tif"}, encodeTiff, limits::imageSide, Scalar::Double}}};
}

} // namespace kernlathe
