#include "core/formats/DataFile.h"

#include "core/formats/Codecs.h"
#include "core/formats/Csv.h"
#include "core/formats/Npy.h"
#include "core/formats/Pixels.h"
#include "core/model/Files.h"
#include "core/model/Refuse.h"
#include "core/model/Text.h"

#include <QFile>

#include <algorithm>
#include <cstring>

namespace kernlathe {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view csvEndings = ".csv .tsv .txt";
constexpr std::string_view rawEndings = ".raw .bin .dat";

bool isOneOf(std::string_view ending, std::string_view list)
{
    return std::ranges::count(split(list), ending) > 0;
}

bool isRaw(const std::string& path)
{
    return isOneOf(endingOf(path), rawEndings);
}

/// An open file, mapped so that only what is looked at is read.
class InputFile {
public:
    explicit InputFile(const std::string& path) : m_file(QFile::decodeName(path.c_str()))
    {
        const Bytes size = readableSize(path);
        if (size.count == 0)
            refuse({}, "cannot read '{}': the file is empty.", path);
        const uchar* start = m_file.open(QIODevice::ReadOnly) ? m_file.map(0, m_file.size()) : nullptr;
        if (!start)
            refuse({}, "cannot read '{}': {}.", path, m_file.errorString().toStdString());
        m_bytes = {reinterpret_cast<const char*>(start), static_cast<size_t>(m_file.size())};
    }

    std::string_view bytes() const { return m_bytes; }

private:
    QFile m_file;
    std::string_view m_bytes;
};

Decoder decoderFor(const std::string& path, std::string_view bytes)
{
    const auto hasAt = [&](size_t offset, std::string_view text) {
        return bytes.size() >= offset && bytes.substr(offset).starts_with(text);
    };
    if (bytes.starts_with("\x89PNG\r\n\x1a\n") || (bytes.starts_with("RIFF") && hasAt(8, "WEBP")) ||
        (bytes.starts_with("BM") && hasAt(15, "\0\0\0"sv)))
        return decodeWithQt;
    if (bytes.starts_with("II*\0"sv) || bytes.starts_with("MM\0*"sv) || bytes.starts_with("II+\0"sv) ||
        bytes.starts_with("MM\0+"sv))
        return decodeTiff;
    // The last two marks are short enough for other data to start with them by chance.
    if (isRaw(path) || isCsv(path))
        return bytes.starts_with("\xFF\xD8\xFF") && (hasAt(6, "JFIF") || hasAt(6, "Exif")) ? decodeJpeg : nullptr;
    if (bytes.starts_with("\xFF\xD8\xFF"))
        return decodeJpeg;
    if (bytes.size() > 2 && bytes[0] == 'P' && bytes[1] >= '1' && bytes[1] <= '7' &&
        " \t\r\n#"sv.find(bytes[2]) != std::string_view::npos)
        return decodePnm;
    return nullptr;
}

FileKind kindOf(const std::string& path, std::string_view bytes)
{
    if (decoderFor(path, bytes))
        return FileKind::Image;
    if (bytes.starts_with(npyMagic))
        return parseNpyHeader(bytes).element.isRecord() ? FileKind::StructuredNpy : FileKind::Npy;
    const std::string ending = endingOf(path);
    if (imageFormatFor(ending) || ending == ".npy")
        refuse({}, "it is damaged, or not what its ending says: it does not start as a {} file does.", ending);
    if (isOneOf(ending, ".gif .heic .avif .jxl .exr .hdr .pfm .tga .svg .psd .npz .xlsx .xls .ods"))
        refuse({}, "{} files are not supported. Use PNG, JPEG, BMP, PNM, TIFF, WebP, .npy, CSV or raw bytes.", ending);
    return isCsv(path) ? FileKind::Csv : FileKind::Raw;
}

template <typename Work>
auto reading(const std::string& path, Work work)
{
    const InputFile file(path);
    return blaming({}, fmt::format("cannot read '{}'", path), [&] { return work(file.bytes()); });
}

Array readImage(Decoder decode, std::string_view bytes, const ReadRequest& request, Warnings& warnings)
{
    Shape wanted;
    const auto prepare = [&](const Shape& own) {
        checkImageSize(own);
        if (request.extent && *request.extent != own.extent && *request.extent != Extent{own.count()})
            refuse({}, "the image is {}, not {}.", toString(own.extent), toString(*request.extent));
        wanted = {request.element.value_or(own.element), request.extent.value_or(own.extent), request.rowAlign};
        checkShape(wanted);
        if (channelsOf(wanted.element) == Channels::None)
            refuse({}, "a pixel cannot be held in '{}', which is not one, three or four numbers of one type.",
                   wanted.element.name);
        const bool needsNoConversion = wanted.element == own.element && wanted.extent == own.extent;
        return needsNoConversion ? makeArray(wanted, request.allocate) : makeArray(own);
    };
    Array decoded = decode(bytes, prepare, warnings);
    if (decoded.shape == wanted)
        return decoded;
    Array converted = makeArray(wanted, request.allocate);
    convertPixels(decoded, converted, RealSamples::Exact, warnings, request.stop);
    return converted;
}

Array readRaw(std::string_view bytes, const ReadRequest& request)
{
    const Type& element = *request.element;
    const Shape shape{element, request.extent.value_or(Extent{bytes.size() / std::max<uint64_t>(element.size, 1)}),
                      request.rowAlign};
    if (!request.extent && element.size > 0 && bytes.size() % element.size != 0)
        refuse({}, "its {} are no whole number of {}, which takes {}.", counted(bytes.size(), "byte"), element.name,
               element.size);
    checkShape(shape);
    const uint64_t tight = shape.rows() * shape.rowBytes();
    if (bytes.size() != tight && bytes.size() != shape.bytes())
        refuse({}, "it has {}, and {} takes {}.", counted(bytes.size(), "byte"), toString(shape), tight);
    Array array = makeArray(shape, request.allocate);
    for (uint64_t row = 0; row < shape.rows(); ++row)
        std::memcpy(array.row(row), bytes.data() + row * (bytes.size() / shape.rows()), shape.rowBytes());
    return array;
}

} // namespace

bool isCsv(const std::string& path)
{
    return isOneOf(endingOf(path), csvEndings);
}

void appendAbout(const std::string& path, const Warnings& found, Warnings& warnings)
{
    for (const std::string& warning : found)
        warnings.push_back(fmt::format("'{}': {}", path, warning));
}

bool isDataEnding(const std::string& ending)
{
    return imageFormatFor(ending) || ending == ".npy" || isOneOf(ending, csvEndings) || isOneOf(ending, rawEndings);
}

FileKind kindOfFile(const std::string& path)
{
    return reading(path, [&](std::string_view bytes) { return kindOf(path, bytes); });
}

Shape imageShape(const std::string& path)
{
    return reading(path, [&](std::string_view bytes) {
        const Decoder decode = decoderFor(path, bytes);
        if (!decode)
            refuse({}, "it is not an image.");
        Warnings ignored;
        const auto headerOnly = [](const Shape& own) {
            checkImageSize(own);
            return Array{own};
        };
        return decode(bytes, headerOnly, ignored).shape;
    });
}

Array readData(const std::string& path, const ReadRequest& request, Warnings& warnings)
{
    Warnings found;
    Array array = reading(path, [&](std::string_view bytes) {
        const FileKind kind = kindOf(path, bytes);
        if (kind == FileKind::Image)
            return readImage(decoderFor(path, bytes), bytes, request, found);
        if (kind == FileKind::Npy || kind == FileKind::StructuredNpy)
            return readNpy(bytes, request, found);
        if (!request.element)
            refuse({}, "{} does not say what its elements are. Give a type.",
                   kind == FileKind::Csv ? "a CSV file" : "a file of raw bytes");
        return kind == FileKind::Csv ? readCsv(bytes, request, found) : readRaw(bytes, request);
    });
    appendAbout(path, found, warnings);
    return array;
}

} // namespace kernlathe
