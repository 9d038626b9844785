#include "core/base/Limits.h"
#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/formats/Codecs.h"

#include <QScopeGuard>

#include <algorithm>
#include <cstdio>
#include <utility>

// jpeglib.h needs <cstdio> before it, and jerror.h needs jpeglib.h.
#include <jerror.h>
#include <jpeglib.h>

namespace kernlathe {
namespace {

std::string jpegComplaint(j_common_ptr jpeg)
{
    std::array<char, JMSG_LENGTH_MAX> text{};
    jpeg->err->format_message(jpeg, text.data());
    return text.data();
}

[[noreturn]] void damagedJpeg(std::string_view complaint)
{
    refuse({}, "the image is damaged or cut short ({}).", complaint);
}

/// libjpeg's handler of errors must not return, and leaves the state fit to be destroyed. Ours throws.
/// Whatever libjpeg lacks, it makes up with a mere warning, so each warning is judged.
class JpegReader {
public:
    JpegReader(const Input& input, Warnings& warnings) : m_input(input), m_cursor(input), m_warnings(warnings)
    {
        m_jpeg.err = jpeg_std_error(&m_errors);
        m_errors.error_exit = fail;
        m_errors.emit_message = [](j_common_ptr jpeg, int level) {
            if (level < 0)
                of(jpeg->client_data).judge(jpeg);
        };
        m_jpeg.client_data = this;
        jpeg_create_decompress(&m_jpeg);

        m_source.init_source = m_source.term_source = [](j_decompress_ptr) {};
        m_source.fill_input_buffer = [](j_decompress_ptr jpeg) -> boolean {
            of(jpeg->client_data).fill();
            return TRUE;
        };
        m_source.skip_input_data = [](j_decompress_ptr jpeg, long count) {
            of(jpeg->client_data).skip(static_cast<size_t>(std::max(count, 0L)));
        };
        m_source.resync_to_restart = jpeg_resync_to_restart;
        m_jpeg.src = &m_source;
        // Each scan takes a pass over the whole picture, and needs only a few bytes.
        m_progress.progress_monitor = [](j_common_ptr jpeg) {
            if (of(jpeg->client_data).m_jpeg.input_scan_number > 500)
                damagedJpeg("it has more than 500 scans");
        };
        m_jpeg.progress = &m_progress;
    }
    ~JpegReader() { jpeg_destroy_decompress(&m_jpeg); }
    JpegReader(const JpegReader&) = delete;
    JpegReader& operator=(const JpegReader&) = delete;

    void read(const Prepare& prepare)
    {
        jpeg_save_markers(&m_jpeg, JPEG_APP0 + 1, 0xFFFF);
        jpeg_read_header(&m_jpeg, TRUE);
        if (m_jpeg.out_color_space == JCS_CMYK)
            refuse({}, "it is a CMYK picture. Convert it to RGB.");
        if (m_jpeg.out_color_space == JCS_UNKNOWN)
            refuse({}, "it has {} channels, which are neither gray nor RGB.", m_jpeg.num_components);
        const Type pixel = pixelType(m_jpeg.num_components == 1 ? Channels::Gray : Channels::Rgb, Scalar::UChar);
        const Array to = prepare({pixel, {m_jpeg.image_width, m_jpeg.image_height}}, orientation());
        if (!to.memory)
            return;

        jpeg_start_decompress(&m_jpeg);
        std::vector<JSAMPROW> rows(to.shape.height());
        for (size_t y = 0; y < rows.size(); ++y)
            rows[y] = reinterpret_cast<JSAMPROW>(to.row(y));
        while (m_jpeg.output_scanline < m_jpeg.output_height)
            jpeg_read_scanlines(&m_jpeg, &rows[m_jpeg.output_scanline], m_jpeg.output_height - m_jpeg.output_scanline);
        checkScans();
        jpeg_finish_decompress(&m_jpeg);

        if (m_lacksEnd)
            warn("its end marker is missing, but all its pixels are there.");
        else if (m_input.textAt(m_cursor.position() - m_source.bytes_in_buffer, 64 * limits::KiB)
                     .find("\xFF\xD8\xFF") != npos)
            warn(furtherPicturesLeftOut);
    }

private:
    static JpegReader& of(void* data) { return *static_cast<JpegReader*>(data); }

    [[noreturn]] static void fail(j_common_ptr jpeg)
    {
        const int code = jpeg->err->msg_code;
        if (code == JERR_BAD_PRECISION || code == JERR_SOF_UNSUPPORTED || code == JERR_EMPTY_IMAGE ||
            code == JERR_FRACT_SAMPLE_NOTIMPL || code == JERR_IMAGE_TOO_BIG || code == JERR_UNKNOWN_MARKER)
            refuse({}, "this kind of JPEG cannot be read ({}).", jpegComplaint(jpeg));
        if (code == JERR_OUT_OF_MEMORY)
            refuse({}, "there is not enough memory to decode the image.");
        damagedJpeg(of(jpeg->client_data).m_lacksEnd ? "it ends too early" : jpegComplaint(jpeg));
    }

    void judge(j_common_ptr jpeg)
    {
        switch (m_errors.msg_code) {
        // Some phones write these fields wrongly, and the pixels do not depend on them.
        case JWRN_NOT_SEQUENTIAL:
        case JWRN_JFIF_MAJOR: break;
        case JWRN_ADOBE_XFORM: warn(fmt::format("its colours are taken for YCbCr ({}).", jpegComplaint(jpeg))); break;
        // Cameras write stray bytes between the parts of whole pictures, but damage can leave some over too.
        case JWRN_EXTRANEOUS_DATA:
            if (!std::exchange(m_hasStrayBytes, true))
                warn(fmt::format("it has stray bytes, so it may be damaged ({}).", jpegComplaint(jpeg)));
            break;
        default: fail(jpeg);
        }
    }

    void warn(std::string warning) { m_warnings.push_back(std::move(warning)); }

    void fill()
    {
        std::string_view bytes = m_cursor.ahead();
        m_cursor.skip(bytes.size());
        if (bytes.empty()) {
            // Given an end marker, libjpeg tells whether it needed more. With arithmetic coding it cannot know.
            if (std::exchange(m_lacksEnd, true) || m_jpeg.arith_code != 0)
                damagedJpeg("it ends too early");
            bytes = "\xFF\xD9";
        }
        m_source.next_input_byte = reinterpret_cast<const JOCTET*>(bytes.data());
        m_source.bytes_in_buffer = bytes.size();
    }

    void skip(size_t count)
    {
        const size_t buffered = std::min(count, m_source.bytes_in_buffer);
        m_source.next_input_byte += buffered;
        m_source.bytes_in_buffer -= buffered;
        m_cursor.skip(count - buffered);
    }

    Orientation orientation()
    {
        std::optional<Orientation> inXmp;
        for (jpeg_saved_marker_ptr marker = m_jpeg.marker_list; marker; marker = marker->next) {
            const std::string_view data(reinterpret_cast<const char*>(marker->data), marker->data_length);
            if (!data.starts_with("Exif"))
                inXmp = inXmp ? inXmp : xmpOrientation(data);
            else if (const auto found = exifOrientation(data.substr(std::min<size_t>(6, data.size()))))
                return *found;
        }
        warnIfTurned(inXmp, "its XMP", m_warnings);
        return storedUpright;
    }

    /// A file that ends between two scans gets no complaint from libjpeg.
    void checkScans()
    {
        bool lacksDetail = false;
        for (int channel = 0; channel < m_jpeg.num_components; ++channel) {
            if (!m_jpeg.comp_info[channel].quant_table)
                damagedJpeg("a channel is missing");
            if (m_jpeg.coef_bits)
                lacksDetail = lacksDetail || std::ranges::count(m_jpeg.coef_bits[channel], 0) < DCTSIZE2;
        }
        if (lacksDetail && m_lacksEnd)
            damagedJpeg("its last scans are missing");
        if (lacksDetail)
            warn("its progressive scans end before the full detail, so it may have been cut short.");
    }

    const Input& m_input;
    InputCursor m_cursor;
    Warnings& m_warnings;
    jpeg_decompress_struct m_jpeg{};
    jpeg_error_mgr m_errors{};
    jpeg_source_mgr m_source{};
    jpeg_progress_mgr m_progress{};
    bool m_lacksEnd = false;
    bool m_hasStrayBytes = false;
};

struct JpegDestination : jpeg_destination_mgr {
    explicit JpegDestination(QIODevice& to) : jpeg_destination_mgr{}, device(to)
    {
        init_destination = [](j_compress_ptr jpeg) { flush(jpeg, 0); };
        empty_output_buffer = [](j_compress_ptr jpeg) -> boolean {
            flush(jpeg, bufferBytes);
            return TRUE;
        };
        term_destination = [](j_compress_ptr jpeg) { flush(jpeg, bufferBytes - jpeg->dest->free_in_buffer); };
    }

    static void flush(j_compress_ptr jpeg, size_t used)
    {
        auto& self = *static_cast<JpegDestination*>(jpeg->dest);
        writeBytes({self.buffer.data(), used}, self.device);
        self.next_output_byte = reinterpret_cast<JOCTET*>(self.buffer.data());
        self.free_in_buffer = bufferBytes;
    }

    static constexpr size_t bufferBytes = 64 * limits::KiB;
    QIODevice& device;
    std::vector<char> buffer = std::vector<char>(bufferBytes);
};

void decodeJpeg(const Input& input, const Prepare& prepare, Warnings& warnings)
{
    JpegReader(input, warnings).read(prepare);
}

void encodeJpeg(const Array& pixels, QIODevice& device, Warnings& warnings)
{
    warnings.emplace_back("JPEG does not keep the exact values. PNG does.");
    jpeg_error_mgr errors{};
    jpeg_compress_struct jpeg{};
    jpeg.err = jpeg_std_error(&errors);
    errors.error_exit = [](j_common_ptr failed) { refuse({}, "{}.", jpegComplaint(failed)); };
    jpeg_create_compress(&jpeg);
    const auto destroy = qScopeGuard([&] { jpeg_destroy_compress(&jpeg); });
    JpegDestination destination(device);
    jpeg.dest = &destination;

    jpeg.image_width = static_cast<JDIMENSION>(pixels.shape.width());
    jpeg.image_height = static_cast<JDIMENSION>(pixels.shape.height());
    jpeg.input_components = static_cast<int>(pixels.shape.element.count);
    jpeg.in_color_space = jpeg.input_components == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(&jpeg);
    jpeg_set_quality(&jpeg, 95, TRUE);
    jpeg_start_compress(&jpeg, TRUE);
    for (uint64_t y = 0; y < pixels.shape.height(); ++y) {
        auto* row = reinterpret_cast<JSAMPROW>(pixels.row(y));
        jpeg_write_scanlines(&jpeg, &row, 1);
    }
    jpeg_finish_compress(&jpeg);
}

Signature signatureOfJpeg(std::string_view start)
{
    if (!start.starts_with("\xFF\xD8\xFF"))
        return Signature::Absent;
    return hasBytesAt(start, 6, "JFIF") || hasBytesAt(start, 6, "Exif") ? Signature::Certain : Signature::Short;
}

} // namespace

Codec describeJpeg()
{
    return {"JPEG", signatureOfJpeg, decodeJpeg, {{{".jpg", ".jpeg"}, encodeJpeg, 65500, Scalar::UChar, 1, 3}}};
}

} // namespace kernlathe
