#include "core/formats/Orientation.h"

#include "core/base/Parallel.h"
#include "core/base/Refuse.h"

#include <libexif/exif-data.h>

#include <cstring>

namespace kernlathe {
namespace {

std::optional<Orientation> ifValid(int64_t number)
{
    return number >= 1 && number <= 8 ? std::optional(static_cast<Orientation>(number)) : std::nullopt;
}

} // namespace

std::optional<Orientation> exifOrientation(std::string_view exif)
{
    constexpr std::string_view mark("Exif\0\0", 6);
    const std::string marked = std::string(mark).append(exif.substr(exif.starts_with(mark) ? mark.size() : 0));
    const std::unique_ptr<ExifData, decltype(&exif_data_unref)> data(exif_data_new(), exif_data_unref);
    if (!data)
        throw std::bad_alloc();
    // Otherwise libexif makes up the tags that are missing.
    exif_data_unset_option(data.get(), EXIF_DATA_OPTION_FOLLOW_SPECIFICATION);
    exif_data_load_data(data.get(), reinterpret_cast<const unsigned char*>(marked.data()),
                        static_cast<unsigned>(marked.size()));
    const ExifEntry* entry = exif_content_get_entry(data->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
    const ExifByteOrder order = exif_data_get_byte_order(data.get());
    if (entry && entry->format == EXIF_FORMAT_SHORT && entry->size >= 2)
        return ifValid(exif_get_short(entry->data, order));
    if (entry && (entry->format == EXIF_FORMAT_LONG || entry->format == EXIF_FORMAT_SLONG) && entry->size >= 4)
        return ifValid(exif_get_long(entry->data, order));
    return std::nullopt;
}

std::optional<Orientation> xmpOrientation(std::string_view xmp)
{
    constexpr std::string_view name = "tiff:Orientation";
    const size_t found = xmp.find(name);
    // It is an attribute or an element.
    const size_t digit = found == std::string_view::npos ? found : xmp.find_first_not_of(" =\"'>", found + name.size());
    return digit == std::string_view::npos ? std::nullopt : ifValid(xmp[digit] - '0');
}

void warnIfTurned(std::optional<Orientation> orientation, std::string_view place, Warnings& warnings)
{
    if (orientation.value_or(storedUpright) != storedUpright)
        warnings.push_back(
            fmt::format("{} states orientation {}, which is not applied: the picture is read as it is stored.", place,
                        *orientation));
}

Extent orientedExtent(const Extent& stored, Orientation orientation)
{
    return orientation >= 5 ? Extent{stored.at(1), stored.at(0)} : stored;
}

void orient(const Array& stored, Orientation orientation, const Array& upright)
{
    const bool transposed = orientation >= 5;
    const bool rightToLeft = orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8;
    const bool bottomUp = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
    const uint64_t size = stored.shape.element.size;
    const uint64_t pitch = stored.shape.pitch();
    const uint64_t width = upright.shape.width();
    forBlocks(upright.shape.height(), 64, [&](uint64_t y, uint64_t end) {
        for (; y < end; ++y) {
            std::byte* target = upright.row(y);
            for (uint64_t x = 0; x < width; ++x) {
                const uint64_t column = transposed ? y : x;
                const uint64_t row = transposed ? x : y;
                std::memcpy(target + x * size,
                            stored.memory->data() + (bottomUp ? stored.shape.height() - 1 - row : row) * pitch +
                                (rightToLeft ? stored.shape.width() - 1 - column : column) * size,
                            size);
            }
        }
    });
}

} // namespace kernlathe
