#include "ui/panes/preview/Rendering.h"

#include "core/base/Limits.h"
#include "core/base/Parallel.h"
#include "core/statistics/LoadNumbers.h"
#include "core/statistics/Statistics.h"

#include <cmath>

namespace kernlathe::ui {
namespace {

void gather(const Array& array, const Leaf& leaf, uint64_t row, std::span<const uint64_t> columns, double* to)
{
    const std::byte* start = array.row(row) + leaf.offset;
    const uint64_t stride = array.shape.element.size;
    loadNumbers(leaf.scalar, columns.size(), [=](uint64_t i) { return start + columns[i] * stride; }, to);
}

/// The data's row or column under each sample of each screen pixel from `first` on, sample by sample.
std::vector<uint64_t> sampled(int first, int count, double origin, double scale, int samples, uint64_t length)
{
    std::vector<uint64_t> places;
    for (int sample = 0; sample < samples; ++sample) {
        for (int i = 0; i < count; ++i)
            places.push_back(static_cast<uint64_t>(std::clamp((first + i + (sample + 0.5) / samples - origin) / scale,
                                                              0.0, static_cast<double>(length - 1))));
    }
    return places;
}

class RowPainter {
public:
    RowPainter(const Layer& layer, std::span<const uint64_t> columns, size_t width)
        : m_layer(layer), m_columns(columns), m_width(width), m_numbers(columns.size()), m_others(columns.size()),
          m_sums(4 * width), m_special(width)
    {
    }

    void add(uint64_t row)
    {
        const Look& look = m_layer.look;
        for (size_t channel = 0; channel < look.leaves.size(); ++channel) {
            const Leaf& leaf = look.leaves[channel];
            gather(m_layer.array, leaf, row, m_columns, m_numbers.data());
            if (m_layer.subtracted) {
                gather(*m_layer.subtracted, leaf, row, m_columns, m_others.data());
                std::ranges::transform(m_numbers, m_others, m_numbers.begin(), distanceBetween);
            }
            // The black and white points are for colours, and not for alpha.
            const bool isAlpha = channel == 3;
            const double black = isAlpha ? 0 : look.black;
            const double gain = 255 / (isAlpha ? usualLook(scalarType(leaf.scalar)).white : look.white - look.black);
            float* sums = &m_sums[channel * m_width];
            for (const double* numbers = m_numbers.data(); numbers < m_numbers.data() + m_numbers.size();
                 numbers += m_width) {
                for (size_t x = 0; x < m_width; ++x)
                    sums[x] += std::min(255.F, std::max(0.F, static_cast<float>((numbers[x] - black) * gain)));
                for (size_t x = 0; x < m_width && isReal(leaf.scalar); ++x) {
                    if (!std::isfinite(numbers[x]) && m_special[x] != nanColour)
                        m_special[x] = std::isnan(numbers[x]) ? nanColour : infinityColour;
                }
            }
        }
    }

    void finish(QRgb* line, int sampleCount)
    {
        const size_t channels = m_layer.look.leaves.size();
        const float share = 1.F / static_cast<float>(sampleCount);
        const float* red = m_sums.data();
        const float* green = red + (channels == 1 ? 0 : m_width);
        const float* blue = red + (channels == 1 ? 0 : 2 * m_width);
        const float* alpha = red + 3 * m_width;
        const auto level = [&](const float* sums, size_t x) { return static_cast<int>(sums[x] * share + 0.499F); };
        for (size_t x = 0; x < m_width; ++x)
            line[x] = m_special[x] != 0 ? m_special[x]
                                        : qRgba(level(red, x), level(green, x), level(blue, x),
                                                channels == 4 ? level(alpha, x) : 255);
        std::ranges::fill(m_sums, 0.F);
        std::ranges::fill(m_special, 0U);
    }

private:
    const Layer& m_layer;
    std::span<const uint64_t> m_columns;
    size_t m_width;
    std::vector<double> m_numbers;
    std::vector<double> m_others;
    std::vector<float> m_sums;
    std::vector<QRgb> m_special;
};

/// Whether the data's bytes are the screen's colours as they are.
bool needsNoArithmetic(const Layer& layer)
{
    const Look& look = layer.look;
    return !layer.subtracted && look.black == 0 && look.white == 255 && look.leaves.size() != 2 &&
           std::ranges::all_of(look.leaves, [](const Leaf& leaf) { return leaf.scalar == Scalar::UChar; });
}

void copyRow(const Layer& layer, uint64_t row, std::span<const uint64_t> columns, QRgb* line)
{
    const std::vector<Leaf>& leaves = layer.look.leaves;
    const auto samplesOf = [&](size_t channel) {
        return reinterpret_cast<const uint8_t*>(layer.array.row(row)) +
               leaves[channel < leaves.size() ? channel : 0].offset;
    };
    const uint8_t* red = samplesOf(0);
    const uint8_t* green = samplesOf(1);
    const uint8_t* blue = samplesOf(2);
    const uint8_t* alpha = samplesOf(3);
    const QRgb opaque = leaves.size() == 4 ? 0 : 255;
    const uint64_t stride = layer.array.shape.element.size;
    for (const uint64_t column : columns) {
        const uint64_t at = column * stride;
        *line++ = (alpha[at] | opaque) << 24 | QRgb{red[at]} << 16 | QRgb{green[at]} << 8 | blue[at];
    }
}

} // namespace

bool isPicture(const Shape& shape)
{
    return shape.extent.size() > 1 && std::max(shape.width(), shape.height()) <= limits::imageSide &&
           !leavesOf(shape.element).empty();
}

Look usualLook(const Type& element)
{
    Look look{leavesOf(element)};
    const Channels channels = channelsOf(element);
    if (channels == Channels::Bgr || channels == Channels::Bgra)
        std::swap(look.leaves[0], look.leaves[2]);
    if (look.leaves.size() > 4 || (!look.leaves.empty() && !commonScalar(element)))
        look.leaves.resize(1);
    if (!look.leaves.empty() && (look.leaves[0].scalar == Scalar::UChar || look.leaves[0].scalar == Scalar::UShort))
        look.white = highestOf(look.leaves[0].scalar).asReal();
    return look;
}

bool wantsFitting(const Look& usual, double least, double greatest)
{
    return least < greatest && !usual.leaves.empty() && usual.white == 1 &&
           (!isReal(usual.leaves[0].scalar) || least < -0.25 || greatest > 2);
}

QSize Layer::size() const
{
    return {static_cast<int>(array.shape.width()), static_cast<int>(array.shape.height())};
}

uint64_t Layer::indexOf(QPoint pixel) const
{
    return (slice * array.shape.height() + static_cast<uint64_t>(pixel.y())) * array.shape.width() +
           static_cast<uint64_t>(pixel.x());
}

QImage render(const Layer& layer, const QRect& area, QPointF origin, double scale, int samples)
{
    const Shape& shape = layer.array.shape;
    QImage image(area.size(), layer.look.leaves.size() == 4 ? QImage::Format_ARGB32 : QImage::Format_RGB32);
    const std::vector<uint64_t> columns = sampled(area.x(), area.width(), origin.x(), scale, samples, shape.width());
    const std::vector<uint64_t> rows = sampled(area.y(), area.height(), origin.y(), scale, samples, shape.height());
    const auto width = static_cast<size_t>(area.width());
    const auto height = static_cast<uint64_t>(area.height());
    auto* pixels = reinterpret_cast<QRgb*>(image.bits());
    if (samples == 1 && needsNoArithmetic(layer)) {
        for (uint64_t y = 0; y < height; ++y)
            copyRow(layer, layer.slice * shape.height() + rows[y], columns, pixels + y * width);
        return image;
    }
    forBlocks(height, 64, [&](uint64_t begin, uint64_t end) {
        RowPainter painter(layer, columns, width);
        for (uint64_t y = begin; y < end; ++y) {
            QRgb* line = pixels + y * width;
            if (samples == 1 && y > begin && rows[y] == rows[y - 1]) {
                std::copy_n(line - width, width, line);
                continue;
            }
            for (uint64_t at = y; at < rows.size(); at += height)
                painter.add(layer.slice * shape.height() + rows[at]);
            painter.finish(line, samples * samples);
        }
    });
    return image;
}

} // namespace kernlathe::ui
