// Qt cuts 16-bit PNM to 8 bits.

#include "core/formats/Codecs.h"
#include "core/model/Refuse.h"
#include "core/model/Text.h"

#include <algorithm>
#include <cstring>

namespace kernlathe {
namespace {

class PnmReader {
public:
    explicit PnmReader(std::string_view bytes) : m_kind(bytes[1]), m_rest(bytes.substr(2))
    {
        if (m_kind == '7') {
            readPamHeader();
        } else {
            m_width = number();
            m_height = number();
            m_most = isBitmap() ? 1 : number();
            m_channels = m_kind == '3' || m_kind == '6' ? 3 : 1;
        }
        if (m_most == 0 || m_most > 65535 || m_channels == 0 || m_channels > 4)
            refuse({}, "its header is damaged: it states {} up to {}.", counted(m_channels, "channel"), m_most);
        if (!isText())
            m_rest.remove_prefix(std::min<size_t>(1, m_rest.size()));
    }

    Shape shape() const
    {
        return {pixelType(channelsFor(m_channels == 2 ? 4 : m_channels), m_most > 255 ? Scalar::UShort : Scalar::UChar),
                {m_width, m_height}};
    }

    void checkIsWhole()
    {
        checkImageSize(shape());
        const uint64_t rowBytes =
            m_kind == '4' ? (m_width + 7) / 8 : m_width * m_channels * (m_most > 255 && !isText() ? 2 : 1);
        // A header that was written as text on Windows ends in CRLF.
        if (!isText() && m_rest.size() == rowBytes * m_height + 1 && m_rest[0] == '\n' && *(m_rest.data() - 1) == '\r')
            m_rest.remove_prefix(1);
        if (m_rest.size() < rowBytes * m_height)
            refuse({}, "the image is cut short.");
    }

    void readInto(const Array& array, Warnings& warnings)
    {
        const size_t sampleBytes = sizeOf(array.shape.element.scalar);
        const uint64_t full = sampleBytes == 2 ? 65535 : 255;
        if (m_most != full && m_most != 1)
            warnings.push_back(fmt::format("its samples of 0 to {} were scaled to 0 to {}.", m_most, full));
        for (uint64_t y = 0; y < m_height; ++y) {
            std::byte* to = array.row(y);
            if (!isText() && m_most == 255 && m_channels != 2) {
                std::memcpy(to, m_rest.data(), m_width * m_channels);
                m_rest.remove_prefix(m_width * m_channels);
                continue;
            }
            for (uint64_t i = 0; i < m_width * m_channels; ++i) {
                const uint64_t value = sample(i);
                if (value > m_most)
                    refuse({}, "a sample in row {} is {}, above the header's {}.", y, value, m_most);
                const uint64_t scaled = (value * full + m_most / 2) / m_most;
                for (int copy = m_channels == 2 && i % 2 == 0 ? 3 : 1; copy > 0; --copy, to += sampleBytes)
                    std::memcpy(to, &scaled, sampleBytes);
            }
        }
    }

private:
    bool isText() const { return m_kind <= '3'; }
    bool isBitmap() const { return m_kind == '1' || m_kind == '4'; }

    std::string_view word(size_t longest = 32)
    {
        while (!m_rest.empty() && (m_rest[0] == '#' || whitespace.find(m_rest[0]) != std::string_view::npos))
            m_rest.remove_prefix(m_rest[0] == '#' ? std::min(m_rest.find_first_of("\r\n"), m_rest.size()) : 1);
        if (m_rest.empty())
            refuse({}, "the image is cut short.");
        const std::string_view start = m_rest.substr(0, longest);
        const std::string_view found = start.substr(0, start.find_first_of(" \t\r\n\f\v#"));
        m_rest.remove_prefix(found.size());
        return found;
    }

    uint64_t number(size_t longest = 32)
    {
        const std::string_view text = word(longest);
        const std::optional<uint64_t> count = parseNumber(text).value_or(Number::ofSigned(-1)).asCount();
        if (!count)
            refuse({}, "the image is damaged: '{}' stands where a number belongs.", text);
        return *count;
    }

    void readPamHeader()
    {
        for (std::string_view key = word(); key != "ENDHDR"; key = word()) {
            if (key == "WIDTH")
                m_width = number();
            else if (key == "HEIGHT")
                m_height = number();
            else if (key == "DEPTH")
                m_channels = number();
            else if (key == "MAXVAL")
                m_most = number();
            else if (key != "TUPLTYPE" || word().starts_with("CMYK"))
                refuse({}, "its header is damaged, or is that of a CMYK picture.");
        }
    }

    uint64_t takeByte()
    {
        const auto byte = static_cast<unsigned char>(m_rest.at(0));
        m_rest.remove_prefix(1);
        return byte;
    }

    /// In a bitmap, 1 is black.
    uint64_t sample(uint64_t column)
    {
        if (m_kind == '1')
            return 1 - number(1);
        if (isText())
            return number();
        if (m_kind == '4') {
            m_bits = column % 8 == 0 ? takeByte() : m_bits << 1;
            return (m_bits & 0x80) == 0 ? 1 : 0;
        }
        const uint64_t first = takeByte();
        return m_most > 255 ? first << 8 | takeByte() : first;
    }

    char m_kind;
    std::string_view m_rest;
    uint64_t m_width = 0;
    uint64_t m_height = 0;
    uint64_t m_channels = 0;
    uint64_t m_most = 0;
    uint64_t m_bits = 0;
};

} // namespace

Array decodePnm(std::string_view bytes, const Prepare& prepare, Warnings& warnings)
{
    PnmReader reader(bytes);
    reader.checkIsWhole();
    Array array = prepare(reader.shape());
    if (array.memory)
        reader.readInto(array, warnings);
    return array;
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

} // namespace kernlathe
