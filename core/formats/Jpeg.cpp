// Qt loads a truncated JPEG as a success, so libjpeg-turbo is called directly.

#include "core/formats/Codecs.h"
#include "core/formats/Pixels.h"
#include "core/model/Refuse.h"

#include <QBuffer>
#include <QImageReader>

#include <turbojpeg.h>

namespace kernlathe {
namespace {

int exifOrientation(std::string_view bytes)
{
    QByteArray view = QByteArray::fromRawData(bytes.data(), std::ssize(bytes));
    QBuffer buffer(&view);
    // Indexed by Qt's flags: 1 mirrors, 2 flips, 4 then turns by 90 degrees.
    static constexpr std::array orientations{1, 2, 4, 3, 6, 7, 5, 8};
    return orientations.at(static_cast<size_t>(QImageReader(&buffer, "jpeg").transformation().toInt()));
}

} // namespace

Array decodeJpeg(std::string_view bytes, const Prepare& prepare, Warnings& warnings)
{
    const std::unique_ptr<void, decltype(&tjDestroy)> decoder(tjInitDecompress(), tjDestroy);
    const auto check = [&](int result) {
        if (result == 0)
            return;
        const std::string complaint = tjGetErrorStr2(decoder.get());
        // Cameras write stray bytes between the parts of whole pictures.
        const bool isWhole = bytes.rfind("\xFF\xD9") + 1 > bytes.rfind("\xFF\xDA") + 1;
        if (tjGetErrorCode(decoder.get()) != TJERR_WARNING || complaint.find("extraneous bytes") == std::string::npos ||
            !isWhole)
            refuse({}, "the image is damaged or cut short ({}).", complaint);
        warnings.assign(1, complaint + ".");
    };
    const auto* data = reinterpret_cast<const unsigned char*>(bytes.data());
    int width = 0;
    int height = 0;
    int subsampling = 0;
    int space = 0;
    // The decoding itself tells again whatever is wrong with a header that still gave a size.
    if (const int result =
            tjDecompressHeader3(decoder.get(), data, bytes.size(), &width, &height, &subsampling, &space);
        width < 1 || height < 1) {
        check(result);
        refuse({}, "the image is cut short before its first row.");
    }
    if (space == TJCS_CMYK || space == TJCS_YCCK)
        refuse({}, "it is a CMYK picture. Convert it to RGB.");

    const int orientation = exifOrientation(bytes);
    const Shape shape{pixelType(space == TJCS_GRAY ? Channels::Gray : Channels::Rgb, Scalar::UChar),
                      {static_cast<uint64_t>(width), static_cast<uint64_t>(height)}};
    Array upright = prepare({shape.element, orientedExtent(shape.extent, orientation)});
    if (!upright.memory)
        return upright;
    const Array stored = orientation == 1 ? upright : makeArray(shape);
    check(tjDecompress2(decoder.get(), data, bytes.size(), reinterpret_cast<unsigned char*>(stored.memory->data()),
                        width, static_cast<int>(stored.shape.pitch()), height,
                        space == TJCS_GRAY ? TJPF_GRAY : TJPF_RGB, TJFLAG_ACCURATEDCT | TJFLAG_LIMITSCANS));
    if (orientation != 1)
        orient(stored, orientation, upright);
    return upright;
}

} // namespace kernlathe
