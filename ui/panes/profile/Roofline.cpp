#include "ui/panes/profile/Roofline.h"

#include "ui/widgets/Text.h"
#include "ui/widgets/Theme.h"

#include <QMouseEvent>
#include <QPainter>

#include <cmath>

namespace kernlathe::ui {
namespace {

/// A kernel that moves next to nothing stands at the right edge.
double intensityOf(const KernelProfile& kernel)
{
    return std::min(kernel.flops.value_or(0) / std::max(static_cast<double>(kernel.bytes), 1.0), 1e4);
}

} // namespace

Roofline::Roofline(QWidget* parent) : QWidget(parent)
{
    setObjectName("roofline");
    setAccessibleName(tr("Roofline"));
    setMinimumSize(200, 60);
}

void Roofline::setProfile(std::vector<KernelProfile> kernels, const std::optional<DevicePeaks>& peaks)
{
    m_kernels = std::move(kernels);
    m_peaks = peaks && peaks->bandwidth > 0 ? *peaks : DevicePeaks{};
    if (m_peaks.flops > 0) {
        const double ridge = std::log10(m_peaks.flops / m_peaks.bandwidth);
        const double roof = std::log10(m_peaks.flops);
        m_decades = QRectF(QPointF(ridge - 1.5, roof - 1.7), QPointF(ridge + 1.2, roof + 0.1));
        for (const KernelProfile& kernel : m_kernels) {
            if (kernel.flopRate() > 0)
                m_decades |=
                    QRectF(std::log10(intensityOf(kernel)) - 0.3, std::log10(kernel.flopRate()) - 0.2, 0.6, 0.4);
        }
    }
    update();
}

void Roofline::setChosen(int kernel)
{
    m_chosen = kernel;
    update();
}

QRectF Roofline::field() const
{
    const int line = fontMetrics().height();
    return QRectF(rect()).adjusted(fontMetrics().horizontalAdvance("100 GFLOP/s") + 8, line, -8, -line - 2);
}

QPointF Roofline::at(double intensity, double flopRate) const
{
    const QRectF box = field();
    return {box.left() + (std::log10(intensity) - m_decades.left()) / m_decades.width() * box.width(),
            box.bottom() - (std::log10(flopRate) - m_decades.top()) / m_decades.height() * box.height()};
}

std::optional<QPointF> Roofline::pointOf(size_t kernel) const
{
    const KernelProfile& shown = m_kernels.at(kernel);
    return m_peaks.flops > 0 && shown.flopRate() > 0 ? std::optional(at(intensityOf(shown), shown.flopRate()))
                                                     : std::nullopt;
}

void Roofline::paintAxes(QPainter& painter) const
{
    const QRectF box = field();
    const int line = fontMetrics().height();
    const auto rule = [&](const QLineF& where, const QRectF& label, Qt::Alignment alignment, const QString& text) {
        painter.setPen(palette().midlight().color());
        painter.drawLine(where);
        painter.setPen(palette().placeholderText().color());
        painter.drawText(label, static_cast<int>(alignment), text);
    };
    for (auto power = static_cast<int>(std::ceil(m_decades.left())); power <= m_decades.right(); ++power) {
        const double x = at(std::pow(10, power), 1).x();
        rule({x, box.top(), x, box.bottom()}, QRectF(x - 40, box.bottom(), 80, line), Qt::AlignCenter,
             locale().toString(std::pow(10, power)));
    }
    const auto every = static_cast<int>(std::ceil(m_decades.height() * line / std::max(box.height(), 1.0)));
    for (auto power = static_cast<int>(std::floor(m_decades.bottom())); power >= m_decades.top(); power -= every) {
        const double y = at(1, std::pow(10, power)).y();
        rule({box.left(), y, box.right(), y}, QRectF(0, y - line / 2.0, box.left() - 4, line),
             Qt::AlignRight | Qt::AlignVCenter, toQt(flopsText(std::pow(10, power))));
    }
    painter.drawText(QRectF(2, box.bottom() + 2, box.left(), line), Qt::AlignLeft, tr("FLOP/byte"));
}

void Roofline::paintRoofs(QPainter& painter) const
{
    const double leftmost = std::pow(10, m_decades.left());
    const double rightmost = std::pow(10, m_decades.right());
    const int line = fontMetrics().height();
    const bool hasDoubles =
        std::ranges::any_of(m_kernels, [](const KernelProfile& each) { return each.doubleShare > 0; });
    for (const bool isDouble : {false, true}) {
        const double roof = isDouble ? m_peaks.doubleFlops : m_peaks.flops;
        if (isDouble && (!hasDoubles || roof <= 0))
            return;
        const QPointF ridge = at(roof / m_peaks.bandwidth, roof);
        painter.setPen(QPen(palette().text().color(), 1.5, isDouble ? Qt::DashLine : Qt::SolidLine));
        painter.setClipRect(field());
        painter.drawPolyline(QPolygonF{at(leftmost, leftmost * m_peaks.bandwidth), ridge, at(rightmost, roof)});
        painter.setClipping(false);
        painter.drawText(QRectF(0, ridge.y() - (isDouble ? 0 : line), field().right(), line), Qt::AlignRight,
                         isDouble ? tr("%1 in doubles").arg(toQt(flopsText(roof))) : toQt(flopsText(roof)));
        if (!isDouble)
            painter.drawText(QRectF(0, ridge.y() - line / 2.0, ridge.x() - 2 * line, line), Qt::AlignRight,
                             toQt(rateText(m_peaks.bandwidth)));
    }
}

void Roofline::paintEvent(QPaintEvent* /*event*/)
{
    QPainter painter(this);
    painter.fillRect(rect(), palette().base());
    if (m_peaks.flops <= 0)
        return;
    paintAxes(painter);
    painter.setRenderHint(QPainter::Antialiasing);
    paintRoofs(painter);
    for (size_t i = m_kernels.size(); i-- > 0;) {
        const std::optional<QPointF> point = pointOf(i);
        if (!point)
            continue;
        const bool isChosen = static_cast<int>(i) == m_chosen;
        const double radius = 3 + 3 * std::sqrt(m_kernels[i].share);
        painter.setPen(isChosen ? QPen(palette().text().color(), 1.5) : QPen(Qt::NoPen));
        painter.setBrush(colourFor(palette(), 0x3b78c4, 0x6ca9f5));
        painter.drawEllipse(*point, radius, radius);
        const QString name = toQt(m_kernels[i].name);
        const double length = fontMetrics().horizontalAdvance(name);
        if (isChosen)
            painter.drawText(*point + QPointF(point->x() + length + 10 < width() ? 10 : -10 - length, 4), name);
    }
}

void Roofline::mousePressEvent(QMouseEvent* event)
{
    for (size_t i = 0; i < m_kernels.size(); ++i) {
        if (const std::optional<QPointF> point = pointOf(i); point && QLineF(*point, event->position()).length() < 10) {
            Q_EMIT clicked(static_cast<int>(i));
            return;
        }
    }
}

} // namespace kernlathe::ui
