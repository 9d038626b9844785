#include "core/formats/Pixels.h"

#include "core/base/Parallel.h"
#include "core/base/Refuse.h"
#include "core/base/Units.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace kernlathe {
namespace {

bool isScaled(Scalar scalar)
{
    return scalar == Scalar::UChar || scalar == Scalar::UShort;
}

/// The value of full brightness, or of an opaque alpha.
Number fullOf(Scalar scalar)
{
    return isReal(scalar) ? Number::ofReal(1) : highestOf(scalar);
}

/// Where red, green, blue and alpha are in an element. Gray has all three colours in one place.
struct Layout {
    explicit Layout(const Type& element)
    {
        const std::vector<Leaf> leaves = leavesOf(element);
        const Channels channels = channelsOf(element);
        sample = leaves.at(0).scalar;
        isGray = channels == Channels::Gray;
        hasAlpha = leaves.size() == 4;
        for (size_t i = 0; i < offsets.size(); ++i)
            offsets[i] = leaves[std::min(i, leaves.size() - 1)].offset;
        if (channels == Channels::Bgr || channels == Channels::Bgra)
            std::swap(offsets[0], offsets[2]);
    }

    Scalar sample = Scalar::UChar;
    bool isGray = false;
    bool hasAlpha = false;
    std::array<uint64_t, 4> offsets{};
};

struct Losses {
    std::atomic<bool> depth = false;
    std::atomic<bool> colour = false;
    std::atomic<bool> alpha = false;
};

class Converter {
public:
    Converter(const Type& from, const Type& to, RealSamples reals)
        : m_from(from), m_to(to), m_reals(reals), m_fromBytes(sizeOf(m_from.sample)), m_toBytes(sizeOf(m_to.sample))
    {
        std::ignore = store(fullOf(m_to.sample), m_to.sample, m_opaque.data());
        if (!isScaled(m_from.sample))
            return;
        m_table.resize(highestOf(m_from.sample).bits + 1);
        for (size_t value = 0; value < m_table.size(); ++value)
            m_table[value].fit = convert(Number::ofSize(value), m_table[value].bytes.data());
    }

    void convertPixel(const std::byte* from, std::byte* to, Losses& losses) const
    {
        if (m_to.isGray && !m_from.isGray) {
            const Number gray = grayOf(from, losses);
            account(convert(gray, to + m_to.offsets[0]), gray, losses);
        } else {
            for (size_t colour = 0; colour < (m_to.isGray ? 1 : 3); ++colour)
                convertSample(from + m_from.offsets[colour], to + m_to.offsets[colour], losses);
        }
        if (m_from.hasAlpha && m_to.hasAlpha)
            convertSample(from + m_from.offsets[3], to + m_to.offsets[3], losses);
        else if (m_to.hasAlpha)
            copySample(m_opaque.data(), to + m_to.offsets[3]);
        else if (m_from.hasAlpha && !losses.alpha &&
                 load(m_from.sample, from + m_from.offsets[3]) != fullOf(m_from.sample))
            losses.alpha = true;
    }

private:
    enum class Fit : uint8_t { Exact, Rounded, None };
    using Sample = std::array<std::byte, sizeof(double)>;

    struct Entry {
        Sample bytes{};
        Fit fit = Fit::Exact;
    };

    Number grayOf(const std::byte* pixel, Losses& losses) const
    {
        const Number red = load(m_from.sample, pixel + m_from.offsets[0]);
        const Number green = load(m_from.sample, pixel + m_from.offsets[1]);
        const Number blue = load(m_from.sample, pixel + m_from.offsets[2]);
        if (red == green && green == blue)
            return red;
        if (!losses.colour)
            losses.colour = true;
        const double luma = 0.299 * red.asReal() + 0.587 * green.asReal() + 0.114 * blue.asReal();
        return isReal(m_from.sample) ? Number::ofReal(luma) : Number::ofSigned(std::llround(luma));
    }

    Fit convert(Number value, std::byte* to) const
    {
        const Scalar target = m_to.sample;
        const bool scalesReals = isReal(m_from.sample) && m_reals != RealSamples::Exact;
        if (isScaled(target) && (isScaled(m_from.sample) || scalesReals)) {
            const double full = fullOf(target).asReal();
            double scaled = value.asReal() * full / fullOf(m_from.sample).asReal();
            if (m_reals == RealSamples::Clamped)
                scaled = scaled > 0 ? std::min(scaled, full) : 0;
            const double whole = std::floor(scaled + 0.5);
            if (!store(Number::ofReal(whole), target, to))
                return Fit::None;
            // A float that was made from an integer sample is that sample to within its own precision.
            return std::abs(whole - scaled) <= full * 1e-7 ? Fit::Exact : Fit::Rounded;
        }
        if (isScaled(m_from.sample) && isReal(target)) {
            std::ignore = store(Number::ofReal(value.asReal() / fullOf(m_from.sample).asReal()), target, to);
            return target == Scalar::Half && m_from.sample == Scalar::UShort ? Fit::Rounded : Fit::Exact;
        }
        if (m_reals == RealSamples::Clamped)
            value = Number::ofReal(std::clamp(value.asReal(), lowestOf(target).asReal(), highestOf(target).asReal()));
        if (!store(value, target, to))
            return Fit::None;
        return load(target, to).asReal() == value.asReal() || std::isnan(value.asReal()) ? Fit::Exact : Fit::Rounded;
    }

    void copySample(const std::byte* from, std::byte* to) const
    {
        switch (m_toBytes) {
        case 1: *to = *from; break;
        case 2: std::memcpy(to, from, 2); break;
        case 4: std::memcpy(to, from, 4); break;
        default: std::memcpy(to, from, 8); break;
        }
    }

    void convertSample(const std::byte* from, std::byte* to, Losses& losses) const
    {
        Fit fit = Fit::Exact;
        if (m_from.sample == m_to.sample) {
            copySample(from, to);
        } else if (m_table.empty()) {
            fit = convert(load(m_from.sample, from), to);
        } else {
            const Entry& entry =
                m_table[static_cast<size_t>(from[0]) | (m_fromBytes == 2 ? static_cast<size_t>(from[1]) << 8 : 0)];
            copySample(entry.bytes.data(), to);
            fit = entry.fit;
        }
        if (fit != Fit::Exact)
            account(fit, load(m_from.sample, from), losses);
    }

    void account(Fit fit, Number value, Losses& losses) const
    {
        if (fit == Fit::Rounded && !losses.depth)
            losses.depth = true;
        if (fit != Fit::None)
            return;
        if (isReal(m_from.sample) && m_reals == RealSamples::Scaled)
            refuse({},
                   "{} is outside 0 to 1, and floats are never clamped. Save as .tiff or .npy, or clamp in the kernel.",
                   toString(value, m_from.sample));
        refuse({}, "{}.", doesNotFit(value, m_to.sample));
    }

    Layout m_from;
    Layout m_to;
    RealSamples m_reals;
    size_t m_fromBytes;
    size_t m_toBytes;
    Sample m_opaque{};
    std::vector<Entry> m_table;
};

} // namespace

void convertPixels(const Array& from, const Array& to, RealSamples reals, Warnings& warnings,
                   const std::stop_token& stop, bool expectsRounding)
{
    const Converter converter(from.shape.element, to.shape.element, reals);
    Losses losses;
    const auto convertBlock = [&](uint64_t index, uint64_t end) {
        try {
            while (index < end) {
                const std::byte* source = from.at(index);
                std::byte* target = to.at(index);
                const uint64_t rowEnd =
                    std::min({end, roundUp(index + 1, from.shape.width()), roundUp(index + 1, to.shape.width())});
                for (; index < rowEnd; ++index, source += from.shape.element.size, target += to.shape.element.size)
                    converter.convertPixel(source, target, losses);
            }
        } catch (const Error& error) {
            refuse({}, "at {}, {}", coordinatesOf(from.shape, index), error.what());
        }
    };
    forBlocks(from.shape.count(), 1 << 18, convertBlock, stop);

    const std::string change = fmt::format("from {} to {}", from.shape.element.name, to.shape.element.name);
    if (losses.depth && !(expectsRounding && isReal(leavesOf(to.shape.element).at(0).scalar)))
        warnings.push_back(fmt::format("samples were rounded {}, which loses depth.", change));
    if (losses.colour)
        warnings.push_back(fmt::format("colours were mixed {} as 0.299 R + 0.587 G + 0.114 B.", change));
    if (losses.alpha)
        warnings.push_back(fmt::format("alpha was dropped {}, and not all pixels were opaque.", change));
}

void lookUpColours(const Array& indices, const Array& palette, const Array& to)
{
    const uint64_t size = palette.shape.element.size;
    const uint64_t colours = palette.shape.count();
    const uint64_t width = to.shape.width();
    const bool isWide = indices.shape.element.size == 2;
    forBlocks(to.shape.height(), (1 << 18) / width, [&](uint64_t y, uint64_t end) {
        const std::byte* entries = palette.memory->data();
        for (; y < end; ++y) {
            const auto* from = reinterpret_cast<const uint8_t*>(indices.row(y));
            std::byte* target = to.row(y);
            for (uint64_t x = 0; x < width; ++x) {
                const uint64_t index = isWide ? from[2 * x] | from[2 * x + 1] << 8 : from[x];
                if (index >= colours)
                    refuse({}, "the image is damaged: a pixel has colour {}, and the palette ends at colour {}.", index,
                           colours - 1);
                for (uint64_t i = 0; i < size; ++i)
                    *target++ = entries[index * size + i];
            }
        }
    });
}

uint32_t packedSample(const std::byte* row, uint64_t index, uint32_t bits)
{
    const uint64_t end = (index + 1) * bits;
    uint32_t window = 0;
    for (uint64_t at = index * bits / 8; at * 8 < end; ++at)
        window = window << 8 | static_cast<uint32_t>(row[at]);
    return window >> (8 - end % 8) % 8 & ((1U << bits) - 1);
}

} // namespace kernlathe
