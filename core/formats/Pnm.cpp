#include "core/base/Limits.h"
#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/formats/Codecs.h"
#include "core/formats/Pixels.h"

#include <algorithm>
#include <cstring>

namespace kernlathe {
namespace {

constexpr bool isPnmSpace(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

bool isPnm(std::string_view start)
{
    start = withoutByteOrderMark(start);
    return start.size() > 2 && start[0] == 'P' && start[1] >= '1' && start[1] <= '7' &&
           (isPnmSpace(start[2]) || start[2] == '#');
}

class PnmReader {
public:
    explicit PnmReader(const Input& input) : m_input(input), m_cursor(input)
    {
        m_kind = word().back();
        if (m_kind == '7') {
            readPamHeader();
        } else {
            m_width = number();
            m_height = number();
            m_most = isBitmap() ? 1 : number();
            m_channels = m_kind == '3' || m_kind == '6' ? 3 : 1;
        }
        if (m_most == 0 || m_most > 65535 || m_channels == 0 || m_channels > 4)
            refuse({}, "its header states {} up to {}, and a picture has 1 to 4 up to 65535.",
                   counted(m_channels, "channel"), m_most);
    }

    void read(const Prepare& prepare, Warnings& warnings)
    {
        const Shape shape{
            pixelType(channelsFor(m_channels == 2 ? 4 : m_channels), m_most > 255 ? Scalar::UShort : Scalar::UChar),
            {m_width, m_height}};
        checkImageSize(shape);
        if (!isText())
            skipToSamples(warnings);
        const uint64_t start = m_cursor.position();
        if (start + rowBytes() * m_height > m_input.size())
            refuse({}, "the image is cut short.");
        const Array to = prepare(shape, storedUpright);
        if (!to.memory)
            return;
        if (!isText() && m_most == 255 && m_channels != 2) {
            m_input.readRows(start, rowBytes(), to);
            m_cursor.skip(rowBytes() * m_height);
        } else {
            readSamples(to, warnings);
        }

        const uint64_t end = afterFiller(m_cursor.position());
        if (isPnm(m_input.textAt(end, 8)))
            warnings.emplace_back(furtherPicturesLeftOut);
        else if (end < m_input.size())
            warnings.push_back(
                fmt::format("it goes on for {} after its {} pixels. They are left out; is the header's size right?",
                            counted(m_input.size() - end, "byte"), toString(shape.extent)));
    }

private:
    bool isText() const { return m_kind <= '3'; }
    bool isBitmap() const { return m_kind == '1' || m_kind == '4'; }

    /// For text, the least that a row can take.
    uint64_t rowBytes() const
    {
        return m_kind == '4' ? (m_width + 7) / 8 : m_width * m_channels * (m_most > 255 && !isText() ? 2 : 1);
    }

    static bool isAt(InputCursor& cursor, char c) { return cursor.ahead().starts_with(c); }
    static bool isAtSpace(InputCursor& cursor) { return !cursor.ahead().empty() && isPnmSpace(cursor.ahead()[0]); }

    /// Stops before the line's end.
    static void skipLine(InputCursor& cursor)
    {
        while (!cursor.ahead().empty() && !isAt(cursor, '\n') && !isAt(cursor, '\r'))
            cursor.skip(1);
    }

    static void skipFiller(InputCursor& cursor, bool withComments)
    {
        while (isAtSpace(cursor) || (withComments && isAt(cursor, '#'))) {
            if (cursor.take() == '#')
                skipLine(cursor);
        }
    }

    /// Past what means nothing after a picture.
    uint64_t afterFiller(uint64_t position) const
    {
        InputCursor cursor(m_input, position);
        skipFiller(cursor, isText());
        return cursor.position();
    }

    std::string word(size_t longest = 64)
    {
        skipFiller(m_cursor, true);
        std::string found(1, static_cast<char>(m_cursor.take()));
        for (std::string_view next = m_cursor.ahead();
             found.size() < longest && !next.empty() && !isPnmSpace(next[0]) && next[0] != '#'; next = m_cursor.ahead())
            found.push_back(static_cast<char>(m_cursor.take()));
        return found;
    }

    uint64_t number(size_t longest = 64)
    {
        const std::string text = word(longest);
        const std::optional<uint64_t> count = parseNumber(text).value_or(Number::ofSigned(-1)).asCount();
        if (!count || text.size() == 64)
            refuse({}, "the image is damaged: '{}' stands where a whole number belongs.", excerpt(text));
        return *count;
    }

    void readPamHeader()
    {
        for (std::string key = word(); key != "ENDHDR"; key = word()) {
            if (key == "WIDTH") {
                m_width = number();
            } else if (key == "HEIGHT") {
                m_height = number();
            } else if (key == "DEPTH") {
                m_channels = number();
            } else if (key == "MAXVAL") {
                m_most = number();
            } else if (key == "TUPLTYPE") {
                if (trimmed(m_input.textAt(m_cursor.position(), 64)).starts_with("CMYK"))
                    refuse({}, "it is a CMYK picture. Convert it to RGB.");
                skipLine(m_cursor);
            } else {
                refuse({}, "its header is damaged: '{}' is not a keyword of PAM.", excerpt(key));
            }
        }
    }

    /// One space or line end parts the header from binary samples. Programs also write CRLF, more spaces, or comments
    /// there. Samples can look like any of those, so the size of the file decides.
    void skipToSamples(Warnings& warnings)
    {
        if (isAt(m_cursor, '#'))
            skipLine(m_cursor);
        const uint64_t size = rowBytes() * m_height;
        const bool isCarriageReturn = m_cursor.take() == '\r';
        if (isCarriageReturn && isAt(m_cursor, '\n') && m_cursor.position() + size < m_input.size())
            m_cursor.skip(1);

        std::vector<uint64_t> starts{m_cursor.position()};
        for (InputCursor cursor(m_input, starts[0]); starts.size() < 256 && (isAtSpace(cursor) || isAt(cursor, '#'));) {
            if (isAt(cursor, '#'))
                skipLine(cursor);
            cursor.skip(1);
            starts.push_back(cursor.position());
        }
        const auto endsPicture = [&](uint64_t end) { return end == m_input.size() || isPnm(m_input.textAt(end, 8)); };
        const auto found =
            std::ranges::find_if(starts, [&](uint64_t start) { return endsPicture(afterFiller(start + size)); });
        if (found == starts.end())
            return;
        m_cursor.skip(*found - starts[0]);
        if (std::any_of(found + 1, starts.end(), [&](uint64_t start) { return endsPicture(start + size); }))
            warnings.emplace_back(
                "its first and last bytes both look like white space, so it is not certain where its pixels start.");
    }

    void readSamples(const Array& to, Warnings& warnings)
    {
        const bool isDeep = m_most > 255;
        const uint64_t full = isDeep ? 65535 : 255;
        if (m_most != full && m_most != 1)
            warnings.push_back(fmt::format("its samples of 0 to {} were scaled to 0 to {}.", m_most, full));
        std::vector<std::byte> row(isText() ? 0 : rowBytes());
        for (uint64_t y = 0; y < m_height; ++y) {
            m_cursor.read(row);
            std::byte* target = to.row(y);
            for (uint64_t i = 0; i < m_width * m_channels; ++i) {
                const uint64_t value =
                    isText() ? number(isBitmap() ? 1 : 64) : packedSample(row.data(), i, bitsPerSample());
                if (value > m_most)
                    refuse({}, "a sample in row {} is {}, above the header's {}.", y, value, m_most);
                // In a bitmap, 1 is black.
                const uint64_t scaled =
                    m_most == full ? value : scaledSample(isBitmap() ? 1 - value : value, m_most, full);
                for (int copy = m_channels == 2 && i % 2 == 0 ? 3 : 1; copy > 0; --copy) {
                    *target++ = static_cast<std::byte>(scaled);
                    if (isDeep)
                        *target++ = static_cast<std::byte>(scaled >> 8);
                }
            }
        }
    }

    uint32_t bitsPerSample() const
    {
        if (isBitmap())
            return 1;
        return m_most > 255 ? 16 : 8;
    }

    const Input& m_input;
    InputCursor m_cursor;
    char m_kind = 0;
    uint64_t m_width = 0;
    uint64_t m_height = 0;
    uint64_t m_channels = 0;
    uint64_t m_most = 0;
};

void decodePnm(const Input& input, const Prepare& prepare, Warnings& warnings)
{
    PnmReader(input).read(prepare, warnings);
}

void encodePnm(const Array& pixels, QIODevice& device, Warnings& /*warnings*/)
{
    const Shape& shape = pixels.shape;
    const uint64_t most = highestOf(shape.element.scalar).bits;
    if (shape.element.count == 4)
        writeBytes(fmt::format("P7\nWIDTH {}\nHEIGHT {}\nDEPTH 4\nMAXVAL {}\nTUPLTYPE RGB_ALPHA\nENDHDR\n",
                               shape.width(), shape.height(), most),
                   device);
    else
        writeBytes(
            fmt::format("P{}\n{} {}\n{}\n", shape.element.count == 1 ? 5 : 6, shape.width(), shape.height(), most),
            device);
    for (uint64_t y = 0; y < shape.height(); ++y) {
        std::string row(reinterpret_cast<const char*>(pixels.row(y)), shape.rowBytes());
        for (size_t i = 0; most > 255 && i < row.size(); i += 2)
            std::swap(row[i], row[i + 1]);
        writeBytes(row, device);
    }
}

Signature signatureOfPnm(std::string_view start)
{
    return isPnm(start) ? Signature::Short : Signature::Absent;
}

} // namespace

Codec describePnm()
{
    return {"PNM",
            signatureOfPnm,
            decodePnm,
            {{{".pnm", ".pam"}, encodePnm, limits::imageSide, Scalar::UShort},
             {{".ppm"}, encodePnm, limits::imageSide, Scalar::UShort, 3, 3},
             {{".pgm"}, encodePnm, limits::imageSide, Scalar::UShort, 1, 1},
             {{".pbm"}}}};
}

} // namespace kernlathe
