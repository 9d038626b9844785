#include "ui/panes/preview/Histogram.h"

#include <QPainter>

#include <cmath>

namespace kernlathe::ui {

Histogram::Histogram(QWidget* parent) : QWidget(parent)
{
    setAccessibleName(tr("Histogram"));
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
    setMinimumSize(60, 30);
}

void Histogram::setStatistics(std::optional<Statistics> statistics, const Look& look)
{
    m_statistics = std::move(statistics);
    m_look = look;
    update();
}

void Histogram::paintEvent(QPaintEvent* /*event*/)
{
    QPainter painter(this);
    painter.fillRect(rect(), QColor(30, 31, 34));
    if (!m_statistics)
        return;
    const auto& histograms = m_statistics->histograms;
    uint64_t highest = 1;
    for (const auto& counts : histograms)
        highest = std::max(highest, std::ranges::max(counts));
    const double left = std::min(m_statistics->least, m_look.black);
    const double span = std::max(m_statistics->greatest, m_look.white) - left;
    const auto xOf = [&](double number) { return span > 0 ? (number - left) / span * (width() - 1) : 0; };
    const double binWidth = (m_statistics->greatest - m_statistics->least) / Statistics::bins;

    static constexpr std::array<QRgb, 3> colours{0xd04040, 0x30b040, 0x4060e0};
    for (size_t i = 0; i < histograms.size(); ++i) {
        // Roots, so that one tall bin does not flatten all others.
        std::vector<double> heights(static_cast<size_t>(width()));
        for (size_t bin = 0; bin < Statistics::bins; ++bin) {
            const double start = m_statistics->least + static_cast<double>(bin) * binWidth;
            const double share = std::sqrt(static_cast<double>(histograms[i][bin]) / static_cast<double>(highest));
            for (int x = std::max(qFloor(xOf(start)), 0); x <= std::min(qFloor(xOf(start + binWidth)), width() - 1);
                 ++x)
                heights[static_cast<size_t>(x)] = std::max(heights[static_cast<size_t>(x)], share * height());
        }
        painter.setCompositionMode(QPainter::CompositionMode_Plus);
        for (int x = 0; x < width(); ++x)
            painter.fillRect(QRectF(x, height() - heights[static_cast<size_t>(x)], 1, height()),
                             QColor(histograms.size() == 1 ? 0xa0a0a0 : colours.at(i % colours.size())));
    }
    painter.setCompositionMode(QPainter::CompositionMode_SourceOver);
    painter.fillRect(QRectF(0, 0, xOf(m_look.black), height()), QColor(128, 128, 128, 150));
    painter.fillRect(QRectF(xOf(m_look.white) + 1, 0, width(), height()), QColor(128, 128, 128, 150));
}

} // namespace kernlathe::ui
