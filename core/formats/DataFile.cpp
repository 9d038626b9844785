#include "core/formats/DataFile.h"

#include "core/base/Files.h"
#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/formats/Codecs.h"
#include "core/formats/Csv.h"
#include "core/formats/Npy.h"
#include "core/formats/Pixels.h"

#include <algorithm>

namespace kernlathe {
namespace {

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

Decoder decoderFor(const std::string& path, const Input& input)
{
    const std::string start = input.textAt(0, 32);
    const Signature enough = isRaw(path) || isCsv(path) ? Signature::Certain : Signature::Short;
    for (const Codec& codec : allCodecs()) {
        if (codec.signatureIn(start) >= enough)
            return codec.decode;
    }
    return nullptr;
}

FileKind kindOf(const std::string& path, const Input& input)
{
    if (decoderFor(path, input))
        return FileKind::Image;
    if (input.textAt(0, npyMagic.size()) == npyMagic)
        return parseNpyHeader(input).element.isRecord() ? FileKind::StructuredNpy : FileKind::Npy;
    const std::string ending = endingOf(path);
    if (std::ranges::count(imageEndings(), ending) > 0 || ending == ".npy")
        refuse({}, "it is damaged, or not what its ending says: it does not start as a {} file does.", ending);
    if (isOneOf(ending, ".gif .heic .avif .jxl .exr .hdr .pfm .tga .svg .psd .npz .xlsx .xls .ods"))
        refuse({}, "{} files are not supported. Use {}, .npy, CSV or raw bytes.", ending, joined(namesOf(allCodecs())));
    return isCsv(path) ? FileKind::Csv : FileKind::Raw;
}

template <typename Work>
auto reading(const std::string& path, const std::stop_token& stop, Work work)
{
    const Input input = Input::ofFile(path, stop);
    const auto checkUnchanged = [&] {
        if (input.hasChanged())
            refuse({}, "it changed while it was being read. Try again when nothing is writing to it.");
    };
    return withErrorPlace({}, fmt::format("cannot read '{}'", path), [&] {
        try {
            auto result = work(input);
            checkUnchanged();
            return result;
        } catch (const Error&) {
            throwIfStopped(stop);
            // That is the cause of whatever damage the reader saw.
            checkUnchanged();
            throw;
        }
    });
}

Array readImage(Decoder decode, const Input& input, const ReadRequest& request, Warnings& warnings)
{
    Shape wanted;
    Array stored;
    Orientation orientation = storedUpright;
    const auto make = [&](const Shape& upright) {
        const bool needsNoConversion = wanted.element == upright.element && wanted.extent == upright.extent;
        return needsNoConversion ? makeArray(wanted, request.allocate) : makeArray(upright);
    };
    const auto prepare = [&](const Shape& own, Orientation stated) {
        checkImageSize(own);
        orientation = stated;
        const Extent extent = orientedExtent(own.extent, orientation);
        if (request.extent && *request.extent != extent && *request.extent != Extent{own.count()})
            refuse({}, "the image is {}, not {}.", toString(extent), toString(*request.extent));
        wanted = {request.element.value_or(own.element), request.extent.value_or(extent), request.rowAlign};
        checkShape(wanted);
        if (channelsOf(wanted.element) == Channels::None)
            refuse({}, "a pixel cannot be held in '{}', which is not one, three or four numbers of one type.",
                   wanted.element.name);
        stored = orientation == storedUpright ? make(own) : makeArray(own);
        return stored;
    };
    decode(input, prepare, warnings);

    Array upright = stored;
    if (orientation != storedUpright) {
        upright = make({stored.shape.element, orientedExtent(stored.shape.extent, orientation)});
        orient(stored, orientation, upright);
        stored = {};
    }
    if (upright.shape == wanted)
        return upright;
    Array converted = makeArray(wanted, request.allocate);
    convertPixels(upright, converted, RealSamples::Exact, warnings, request.stop, request.expectsRounding);
    return converted;
}

Array readRaw(const Input& input, const ReadRequest& request)
{
    const Type& element = *request.element;
    const uint64_t size = input.size();
    const Shape shape{element, request.extent.value_or(Extent{size / std::max<uint64_t>(element.size, 1)}),
                      request.rowAlign};
    if (!request.extent && element.size > 0 && size % element.size != 0)
        refuse({}, "its {} are not a whole number of {}, which takes {}.", counted(size, "byte"), element.name,
               element.size);
    checkShape(shape);
    const uint64_t tight = shape.rows() * shape.rowBytes();
    if (size != tight && size != shape.bytes())
        refuse({}, "it has {}, and {} takes {}.", counted(size, "byte"), toString(shape), tight);
    Array array = makeArray(shape, request.allocate);
    input.readRows(0, size / shape.rows(), array);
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

std::vector<std::string> usualEndings()
{
    std::vector<std::string> endings;
    for (const Codec& codec : allCodecs()) {
        if (const ImageFormat& format = codec.formats.at(0); format.encode)
            endings.push_back(format.endings.at(0));
    }
    endings.insert(endings.end(), {".npy", ".csv", ".raw"});
    return endings;
}

FileKind kindOfFile(const std::string& path)
{
    return reading(path, {}, [&](const Input& input) { return kindOf(path, input); });
}

Shape imageShape(const std::string& path)
{
    return reading(path, {}, [&](const Input& input) {
        const Decoder decode = decoderFor(path, input);
        if (!decode)
            refuse({}, "it is not an image.");
        Shape upright;
        const auto headerOnly = [&](const Shape& own, Orientation orientation) {
            checkImageSize(own);
            upright = {own.element, orientedExtent(own.extent, orientation)};
            return Array{own};
        };
        Warnings ignored;
        decode(input, headerOnly, ignored);
        return upright;
    });
}

Array readData(const std::string& path, const ReadRequest& request, Warnings& warnings)
{
    Warnings found;
    Array array = reading(path, request.stop, [&](const Input& input) {
        const FileKind kind = kindOf(path, input);
        if (kind == FileKind::Image)
            return readImage(decoderFor(path, input), input, request, found);
        if (kind == FileKind::Npy || kind == FileKind::StructuredNpy)
            return readNpy(input, request, found);
        if (!request.element)
            refuse({}, "{} does not say what its elements are. Give a type.",
                   kind == FileKind::Csv ? "a CSV file" : "a file of raw bytes");
        return kind == FileKind::Csv ? readCsv(input, request, found) : readRaw(input, request);
    });
    appendAbout(path, found, warnings);
    return array;
}

} // namespace kernlathe
