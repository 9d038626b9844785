#include "core/base/Limits.h"
#include "core/base/Refuse.h"
#include "core/formats/Codecs.h"
#include "core/formats/Pixels.h"

#include <QScopeGuard>
#include <QtEndian>

#include <webp/decode.h>
#include <webp/demux.h>
#include <webp/encode.h>

#include <algorithm>

namespace kernlathe {
namespace {

void checkWebp(bool succeeded)
{
    if (!succeeded)
        refuse({}, "the image is damaged or cut short.");
}

/// What lies among the chunks. libwebp would need the whole file to tell.
struct WebpExtras {
    explicit WebpExtras(const Input& input) : end(uint64_t{qFromLittleEndian<uint32_t>(input.textAt(4, 4).data())} + 8)
    {
        for (uint64_t at = 12; at + 8 <= std::min(end, input.size());) {
            const std::string start = input.textAt(at, 8);
            const uint64_t length = qFromLittleEndian<uint32_t>(start.data() + 4);
            checkWebp(start[0] != '\0');
            const auto contents = [&] { return input.textAt(at + 8, std::min(length, limits::MiB)); };
            if (start.starts_with("EXIF") && !inExif)
                inExif = exifOrientation(contents());
            if (start.starts_with("XMP ") && !inXmp)
                inXmp = xmpOrientation(contents());
            hasAlpha = hasAlpha || start.starts_with("ALPH");
            frames += start.starts_with("ANMF") ? 1 : 0;
            at += 8 + length + length % 2;
        }
    }

    uint64_t end;
    uint64_t frames = 0;
    bool hasAlpha = false;
    std::optional<Orientation> inExif;
    std::optional<Orientation> inXmp;
};

void readFirstFrame(const WebPData& data, const Array& to, Warnings& warnings)
{
    const std::unique_ptr<WebPAnimDecoder, decltype(&WebPAnimDecoderDelete)> decoder(WebPAnimDecoderNew(&data, nullptr),
                                                                                     WebPAnimDecoderDelete);
    uint8_t* canvas = nullptr;
    int time = 0;
    checkWebp(decoder && WebPAnimDecoderGetNext(decoder.get(), &canvas, &time) != 0);
    const Shape shape{pixelType(Channels::Rgba, Scalar::UChar), to.shape.extent};
    convertPixels({shape, borrow(std::as_bytes(std::span(canvas, shape.bytes())))}, to, RealSamples::Exact, warnings);
}

void decodeWebp(const Input& input, const Prepare& prepare, Warnings& warnings)
{
    const std::string start = input.textAt(0, 64);
    WebPBitstreamFeatures features{};
    checkWebp(WebPGetFeatures(reinterpret_cast<const uint8_t*>(start.data()), start.size(), &features) ==
              VP8_STATUS_OK);
    const WebpExtras extras(input);
    const bool hasAlpha = features.has_alpha != 0 || extras.hasAlpha;
    const Array to = prepare({pixelType(hasAlpha ? Channels::Rgba : Channels::Rgb, Scalar::UChar),
                              {static_cast<uint64_t>(features.width), static_cast<uint64_t>(features.height)}},
                             extras.inExif.value_or(storedUpright));
    if (!to.memory)
        return;

    const Array file = input.whole();
    const WebPData data{reinterpret_cast<const uint8_t*>(file.memory->data()), input.size()};
    // The header's bytes are about to be used a second time, with memory of the size that they first gave.
    checkWebp(std::equal(start.begin(), start.end(), reinterpret_cast<const char*>(data.bytes)));
    if (features.has_animation != 0) {
        readFirstFrame(data, to, warnings);
    } else {
        const auto decode = hasAlpha ? WebPDecodeRGBAInto : WebPDecodeRGBInto;
        checkWebp(decode(data.bytes, data.size, reinterpret_cast<uint8_t*>(to.memory->data()), to.shape.bytes(),
                         static_cast<int>(to.shape.pitch())) != nullptr);
    }
    if (extras.frames > 1)
        warnings.emplace_back(furtherFramesLeftOut);
    if (input.textAt(extras.end, 4) == "RIFF")
        warnings.emplace_back(furtherPicturesLeftOut);
    if (!extras.inExif)
        warnIfTurned(extras.inXmp, "its XMP", warnings);
}

void encodeWebp(const Array& pixels, QIODevice& device, Warnings& /*warnings*/)
{
    WebPConfig config{};
    WebPPicture picture{};
    WebPMemoryWriter file{};
    WebPMemoryWriterInit(&file);
    const auto release = qScopeGuard([&] {
        WebPPictureFree(&picture);
        WebPMemoryWriterClear(&file);
    });
    if (WebPConfigInit(&config) == 0 || WebPPictureInit(&picture) == 0)
        refuse({}, "libwebp is not the version that Kernlathe was built for.");
    config.lossless = 1;
    config.exact = 1;    // Keeps the colour of wholly transparent pixels.
    config.quality = 70; // Without loss, this only trades size for time.
    picture.use_argb = 1;
    picture.width = static_cast<int>(pixels.shape.width());
    picture.height = static_cast<int>(pixels.shape.height());
    picture.writer = WebPMemoryWrite;
    picture.custom_ptr = &file;
    const auto takePixels = pixels.shape.element.count == 4 ? WebPPictureImportRGBA : WebPPictureImportRGB;
    if (takePixels(&picture, reinterpret_cast<const uint8_t*>(pixels.memory->data()),
                   static_cast<int>(pixels.shape.pitch())) == 0 ||
        WebPEncode(&config, &picture) == 0)
        refuse({}, "there is not enough memory to encode the image.");
    writeBytes({reinterpret_cast<const char*>(file.mem), file.size}, device);
}

Signature signatureOfWebp(std::string_view start)
{
    return start.starts_with("RIFF") && hasBytesAt(start, 8, "WEBP") ? Signature::Certain : Signature::Absent;
}

} // namespace

Codec describeWebp()
{
    return {"WebP", signatureOfWebp, decodeWebp, {{{".webp"}, encodeWebp, 16383, Scalar::UChar, 3, 4}}};
}

} // namespace kernlathe
