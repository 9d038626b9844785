// BMP has no library of its own, and Qt's reader gets bit fields wrong.

#include "core/base/Parallel.h"
#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/base/Units.h"
#include "core/formats/Codecs.h"
#include "core/formats/Pixels.h"

#include <algorithm>
#include <cstring>

namespace kernlathe {
namespace {

constexpr uint32_t bmpFileHeader = 14;
// The sizes of the header that follows it.
constexpr uint32_t coreHeader = 12;
constexpr uint32_t infoHeader = 40;
constexpr uint32_t alphaHeader = 56;
constexpr uint32_t os2Header = 64;
constexpr uint32_t v4Header = 108;

// Colour spaces.
constexpr uint32_t sRgb = 0x73524742;
constexpr uint32_t embeddedProfile = 0x4D424544;
constexpr uint32_t linkedProfile = 0x4C494E4B;

enum class BmpCoding : uint32_t { Plain, Rle8, Rle4, BitFields, Jpeg, Png, AlphaBitFields };

template <typename... Args>
[[noreturn]] void damagedBmp(fmt::format_string<Args...> why, Args&&... args)
{
    refuse({}, "the image is damaged: {}.", fmt::format(why, std::forward<Args>(args)...));
}

class BmpReader {
public:
    explicit BmpReader(const Input& input) : m_input(input), m_header(input.textAt(0, bmpFileHeader + v4Header))
    {
        m_start = field(10);
        m_headerBytes = field(14);
        if (m_headerBytes != coreHeader && m_headerBytes < 16)
            damagedBmp("its header has {}", counted(m_headerBytes, "byte"));
        const bool isCore = m_headerBytes == coreHeader;
        const int64_t width = isCore ? static_cast<int64_t>(field(18, 2)) : static_cast<int32_t>(field(18));
        const int64_t height = isCore ? static_cast<int64_t>(field(20, 2)) : static_cast<int32_t>(field(22));
        if (width <= 0 || height == 0)
            damagedBmp("its size is {}x{}", width, height);
        m_width = static_cast<uint64_t>(width);
        m_height = static_cast<uint64_t>(std::abs(height));
        m_isTopDown = height < 0;
        if (const uint32_t planes = field(isCore ? 22 : 26, 2); planes != 1)
            damagedBmp("it states {} planes", planes);
        m_bits = field(isCore ? 24 : 28, 2);
        m_coding = static_cast<BmpCoding>(optionalField(30));
        checkCoding();
        if (m_start < bmpFileHeader + m_headerBytes)
            damagedBmp("its pixels start inside its header");
        if (m_bits <= 8)
            readPalette();
        else
            readMasks();
    }

    void read(const Prepare& prepare, Warnings& warnings) const
    {
        const Shape shape{m_pixel, {m_width, m_height}};
        checkImageSize(shape);
        // Some programs leave out the last row's padding.
        const uint64_t end = m_start + pitch() * (m_height - 1) + rowBytes();
        if (!isRunLengthCoded() && end > m_input.size())
            refuse({}, "the image is cut short: it has {} of {} bytes.", m_input.size(), end);
        const Array to = prepare(shape, storedUpright);
        if (!to.memory)
            return;
        if (m_bits > 8) {
            readColours(to, warnings);
        } else {
            const Array indices = makeArray({scalarType(Scalar::UChar), shape.extent});
            if (isRunLengthCoded())
                readRuns(indices, warnings);
            else
                readIndices(indices);
            lookUpColours(indices, m_palette, to);
        }
        if (m_headerBytes > v4Header && (field(70) == embeddedProfile || field(70) == linkedProfile))
            warnings.emplace_back("its colour profile is not applied.");
        if (field(2) >= end && m_input.textAt(field(2), 2) == "BM")
            warnings.emplace_back(furtherPicturesLeftOut);
    }

private:
    uint32_t field(size_t offset, size_t bytes = 4) const
    {
        if (offset + bytes > m_header.size())
            refuse({}, "the image is cut short.");
        uint32_t value = 0;
        std::memcpy(&value, m_header.data() + offset, bytes);
        return value;
    }

    /// Zero if the header is of a kind that ends sooner.
    uint32_t optionalField(size_t offset) const
    {
        return offset + 4 <= bmpFileHeader + m_headerBytes ? field(offset) : 0;
    }

    bool isRunLengthCoded() const { return m_coding == BmpCoding::Rle8 || m_coding == BmpCoding::Rle4; }
    uint64_t rowBytes() const { return (m_width * m_bits + 7) / 8; }
    uint64_t pitch() const { return roundUp(rowBytes(), 4); }
    uint64_t uprightRow(uint64_t stored) const { return m_isTopDown ? stored : m_height - 1 - stored; }

    void checkCoding() const
    {
        const auto unsupported = [](std::string_view what) {
            refuse({}, "a BMP with {} cannot be read. Save it as PNG.", what);
        };
        // OS/2 gave two of the numbers meanings of its own.
        if (m_coding == BmpCoding::BitFields && m_bits == 1)
            unsupported("Huffman coding");
        if (m_coding == BmpCoding::Jpeg && m_bits == 24 && m_headerBytes == os2Header)
            unsupported("run-length coding of 24 bits");
        if (m_coding == BmpCoding::Jpeg || m_coding == BmpCoding::Png)
            unsupported(m_coding == BmpCoding::Png ? "a PNG inside" : "a JPEG inside");
        if (m_coding > BmpCoding::AlphaBitFields)
            unsupported(fmt::format("compression {}", static_cast<uint32_t>(m_coding)));
        if (m_bits != 24 && (!std::has_single_bit(m_bits) || m_bits > 32))
            unsupported(fmt::format("{} bits a pixel", m_bits));
        if (isRunLengthCoded() ? m_bits != (m_coding == BmpCoding::Rle8 ? 8 : 4)
                               : m_coding != BmpCoding::Plain && m_bits < 16)
            damagedBmp("its compression does not suit {} bits a pixel", m_bits);
    }

    void readPalette()
    {
        const uint64_t entryBytes = m_headerBytes == coreHeader ? 3 : 4;
        const uint64_t start = bmpFileHeader + m_headerBytes;
        const uint64_t stated = optionalField(46);
        const uint64_t count =
            std::min({stated == 0 ? UINT64_MAX : stated, uint64_t{1} << m_bits, (m_start - start) / entryBytes});
        if (count == 0)
            damagedBmp("its palette is missing");
        std::vector<std::byte> entries(count * entryBytes);
        m_input.read(start, entries);
        bool isGray = true;
        for (size_t at = 0; at < entries.size(); at += entryBytes)
            isGray = isGray && entries[at] == entries[at + 1] && entries[at] == entries[at + 2];
        m_pixel = pixelType(isGray ? Channels::Gray : Channels::Rgb, Scalar::UChar);
        m_palette = makeArray({m_pixel, {count}});
        for (uint64_t i = 0; i < count; ++i)
            std::reverse_copy(&entries[i * entryBytes], entries.data() + i * entryBytes + m_pixel.size,
                              m_palette.at(i));
    }

    void readMasks()
    {
        constexpr size_t first = bmpFileHeader + infoHeader;
        const bool statesAlpha =
            m_coding == BmpCoding::AlphaBitFields || (m_headerBytes >= alphaHeader && m_headerBytes != os2Header);
        const uint32_t alpha = statesAlpha ? field(first + 12) : 0;
        if (m_coding != BmpCoding::Plain)
            m_masks = {field(first), field(first + 4), field(first + 8), alpha};
        else if (m_bits == 16)
            m_masks = {0x7C00, 0x3E0, 0x1F, 0};
        else
            m_masks = {0xFF0000, 0xFF00, 0xFF, m_bits == 32 && alpha == 0xFF000000 ? alpha : 0};

        int deepest = 0;
        for (const uint32_t mask : m_masks) {
            if (std::bit_width(mask) > m_bits ||
                (mask != 0 && std::countr_one(mask >> std::countr_zero(mask)) != std::popcount(mask)))
                damagedBmp("{:#x} is not a valid channel mask for {} bits a pixel", mask, m_bits);
            deepest = std::max(deepest, std::popcount(mask));
        }
        if (deepest == 0)
            damagedBmp("all its channels' masks are empty");
        if (deepest > 16)
            refuse({}, "a BMP with a channel of {} bits cannot be read; the most is 16.", deepest);
        m_pixel =
            pixelType(m_masks[3] != 0 ? Channels::Rgba : Channels::Rgb, deepest > 8 ? Scalar::UShort : Scalar::UChar);
    }

    /// Calls `work(stored bytes, upright row)` for each row, on all cores.
    void forRows(const std::function<void(const std::byte*, uint64_t)>& work) const
    {
        forBlocks(m_height, (1 << 18) / pitch(), [&](uint64_t first, uint64_t end) {
            // With room to load the last pixel as four bytes.
            std::vector<std::byte> rows((end - first - 1) * pitch() + rowBytes() + 3);
            m_input.read(m_start + first * pitch(), std::span(rows).first(rows.size() - 3));
            for (uint64_t y = first; y < end; ++y)
                work(rows.data() + (y - first) * pitch(), uprightRow(y));
        });
    }

    void readIndices(const Array& indices) const
    {
        forRows([&](const std::byte* from, uint64_t y) {
            std::byte* to = indices.row(y);
            for (uint64_t x = 0; x < m_width; ++x)
                to[x] = m_bits == 8 ? from[x] : static_cast<std::byte>(packedSample(from, x, m_bits));
        });
    }

    void readColours(const Array& to, Warnings& warnings) const
    {
        const bool isDeep = m_pixel.scalar == Scalar::UShort;
        std::array<std::vector<uint16_t>, 4> levels;
        std::array<int, 4> shifts{};
        for (size_t channel = 0; channel < m_pixel.count; ++channel) {
            shifts[channel] = std::countr_zero(m_masks[channel]) % 32;
            const uint32_t most = std::max(m_masks[channel] >> shifts[channel], 1U);
            for (uint32_t value = 0; value <= most; ++value)
                levels[channel].push_back(static_cast<uint16_t>(scaledSample(value, most, isDeep ? 65535 : 255)));
        }
        const uint32_t spare = m_bits == 32 && m_coding == BmpCoding::Plain && m_masks[3] == 0 ? 0xFF000000 : 0;
        std::atomic<uint32_t> setInAny = 0;
        std::atomic<uint32_t> setInAll = spare;
        forRows([&, masks = m_masks, width = m_width, step = m_bits / 8,
                 channels = m_pixel.count](const std::byte* from, uint64_t y) {
            std::byte* target = to.row(y);
            uint32_t any = 0;
            uint32_t all = spare;
            for (uint64_t x = 0; x < width; ++x) {
                uint32_t pixel = 0;
                std::memcpy(&pixel, from + x * step, sizeof pixel);
                any |= pixel;
                all &= pixel;
                for (size_t channel = 0; channel < channels; ++channel) {
                    const uint16_t level = levels[channel][(pixel & masks[channel]) >> shifts[channel]];
                    *target++ = static_cast<std::byte>(level);
                    if (isDeep)
                        *target++ = static_cast<std::byte>(level >> 8);
                }
            }
            setInAny |= any & spare;
            setInAll &= all;
        });
        if (setInAny != 0 && setInAll != spare)
            warnings.emplace_back(
                "its pixels have a fourth byte, which is left out, since the header does not say that it is alpha.");
    }

    void readRuns(const Array& indices, Warnings& warnings) const
    {
        enum Escape : uint8_t { EndOfRow, EndOfPicture, Jump };
        InputCursor cursor(m_input, m_start);
        uint64_t x = 0;
        uint64_t y = 0;
        uint64_t coded = 0;
        // Runs may go on into a row's padding.
        const uint64_t paddedWidth = pitch() * 8 / m_bits;
        const auto put = [&](std::byte pair, uint64_t index) {
            if (x >= paddedWidth || y >= m_height)
                damagedBmp("a run of pixels goes past its edge");
            if (x++ >= m_width)
                return;
            indices.row(uprightRow(y))[x - 1] =
                static_cast<std::byte>(packedSample(&pair, index % (8 / m_bits), m_bits));
            ++coded;
        };
        while (coded < m_width * m_height) {
            const uint8_t count = cursor.take();
            const uint8_t value = cursor.take();
            if (count > 0) {
                for (uint64_t i = 0; i < count; ++i)
                    put(std::byte{value}, i);
            } else if (value == EndOfRow) {
                x = 0;
                ++y;
            } else if (value == EndOfPicture) {
                break;
            } else if (value == Jump) {
                x += cursor.take();
                y += cursor.take();
            } else {
                std::array<std::byte, 256> literal{};
                cursor.read(std::span(literal).first(roundUp((uint64_t{value} * m_bits + 7) / 8, 2)));
                for (uint64_t i = 0; i < value; ++i)
                    put(literal[i * m_bits / 8], i);
            }
        }
        if (coded < m_width * m_height)
            warnings.push_back(fmt::format("it gives no colour for {}, so the first of its palette is used.",
                                           counted(m_width * m_height - coded, "pixel")));
    }

    const Input& m_input;
    std::string m_header;
    uint32_t m_headerBytes = 0;
    uint64_t m_start = 0;
    uint64_t m_width = 0;
    uint64_t m_height = 0;
    bool m_isTopDown = false;
    uint32_t m_bits = 0;
    BmpCoding m_coding = BmpCoding::Plain;
    Type m_pixel;
    Array m_palette;
    std::array<uint32_t, 4> m_masks{}; ///< Red, green, blue and alpha.
};

void decodeBmp(const Input& input, const Prepare& prepare, Warnings& warnings)
{
    BmpReader(input).read(prepare, warnings);
}

void encodeBmp(const Array& pixels, QIODevice& device, Warnings& /*warnings*/)
{
    const auto width = static_cast<uint32_t>(pixels.shape.width());
    const auto height = static_cast<uint32_t>(pixels.shape.height());
    const auto channels = static_cast<uint32_t>(pixels.shape.element.count);
    const auto pitch = static_cast<uint32_t>(roundUp(pixels.shape.rowBytes(), 4));
    constexpr uint32_t pixelsPerMetre = 2835;
    // Gray needs a palette, and alpha needs the later header with its masks.
    const uint32_t colours = channels == 1 ? 256 : 0;
    const uint32_t headerBytes = channels == 4 ? v4Header : infoHeader;
    const auto coding = static_cast<uint32_t>(channels == 4 ? BmpCoding::BitFields : BmpCoding::Plain);
    const uint32_t start = bmpFileHeader + headerBytes + 4 * colours;
    std::vector<uint32_t> header{start + pitch * height,
                                 0,
                                 start,
                                 headerBytes,
                                 width,
                                 height,
                                 1 | 8 * channels << 16,
                                 coding,
                                 pitch * height,
                                 pixelsPerMetre,
                                 pixelsPerMetre,
                                 colours,
                                 0};
    if (channels == 4)
        header.insert(header.end(), {0xFF0000, 0xFF00, 0xFF, 0xFF000000, sRgb});
    for (uint32_t gray = 0; gray < colours; ++gray)
        header.push_back(gray * 0x010101);
    header.resize((start - 2) / 4);
    writeBytes("BM", device);
    writeBytes({reinterpret_cast<const char*>(header.data()), 4 * header.size()}, device);

    std::string row(pitch, '\0');
    for (uint32_t y = height; y > 0; --y) {
        std::memcpy(row.data(), pixels.row(y - 1), pixels.shape.rowBytes());
        for (size_t at = 0; channels > 1 && at < size_t{width} * channels; at += channels)
            std::swap(row[at], row[at + 2]);
        writeBytes(row, device);
    }
}

Signature signatureOfBmp(std::string_view start)
{
    return start.starts_with("BM") && hasBytesAt(start, 15, {"\0\0\0", 3}) ? Signature::Certain : Signature::Absent;
}

} // namespace

Codec describeBmp()
{
    return {"BMP", signatureOfBmp, decodeBmp, {{{".bmp"}, encodeBmp, 32767, Scalar::UChar}}};
}

} // namespace kernlathe
