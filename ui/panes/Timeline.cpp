#include "ui/panes/Timeline.h"

#include "core/statistics/RunHistory.h"
#include "ui/widgets/Text.h"

#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>

#include <cmath>

namespace kernlathe::ui {

Timeline::Timeline(QWidget* parent) : QWidget(parent)
{
    setAccessibleName(tr("Timeline"));
    setMinimumSize(160, 40);
}

void Timeline::setSpans(std::vector<Span> spans, double totalMs)
{
    m_spans = std::move(spans);
    m_shownMs = m_totalMs = totalMs;
    m_startMs = 0;
    m_rows.clear();
    for (const Span& span : m_spans)
        m_rows[span.queue] = 0;
    int next = 0;
    for (auto& [queue, row] : m_rows)
        row = next++;
    update();
}

QRectF Timeline::barOf(const Span& span) const
{
    const double rowHeight =
        std::min(static_cast<double>(height() - fontMetrics().height()) / static_cast<double>(m_rows.size()), 26.0);
    const double perMs = (width() - 1) / std::max(m_shownMs, 1e-6);
    const double left = (std::max(span.startMs, 0.0) - m_startMs) * perMs;
    const QRectF bar(left, m_rows.at(span.queue) * rowHeight + 1, std::max(span.ms * perMs, 1.0), rowHeight - 2);
    return bar & QRectF(rect());
}

double Timeline::msAt(double x) const
{
    return m_startMs + x / width() * m_shownMs;
}

void Timeline::showPart(double shownMs, double ms, double x)
{
    constexpr double finestMs = 0.001;
    m_shownMs = std::min(std::max(shownMs, finestMs), m_totalMs);
    m_startMs = std::clamp(ms - x / width() * m_shownMs, 0.0, m_totalMs - m_shownMs);
    update();
}

void Timeline::wheelEvent(QWheelEvent* event)
{
    const double x = event->position().x();
    showPart(m_shownMs * std::pow(0.5, event->angleDelta().y() / 120.0), msAt(x), x);
}

void Timeline::mousePressEvent(QMouseEvent* event)
{
    m_grabbedMs = msAt(event->position().x());
}

void Timeline::mouseMoveEvent(QMouseEvent* event)
{
    showPart(m_shownMs, m_grabbedMs, event->position().x());
}

void Timeline::paintEvent(QPaintEvent* /*event*/)
{
    static constexpr std::array<QRgb, 4> colours{0x3b78c4, 0x2f8f4e, 0xb5701a, 0x8460b8};
    QPainter painter(this);
    painter.fillRect(rect(), palette().base());
    for (const Span& span : m_spans) {
        const QRectF bar = barOf(span);
        painter.fillRect(bar, QColor(colours.at(static_cast<size_t>(span.kind))));
        painter.setPen(Qt::white);
        if (bar.width() > 30 && bar.height() >= fontMetrics().height() - 2)
            painter.drawText(bar, Qt::AlignCenter,
                             fontMetrics().elidedText(toQt(span.name), Qt::ElideRight, qFloor(bar.width())));
    }
    int x = 2;
    size_t index = 0;
    QStringList kinds{tr("upload"), tr("kernel"), tr("download")};
    if (std::ranges::count(m_spans, Span::Kind::Copy, &Span::kind) > 0)
        kinds << tr("copy or fill");
    for (const QString& kind : kinds) {
        painter.fillRect(x, height() - fontMetrics().ascent(), 8, 8, QColor(colours.at(index++)));
        painter.setPen(palette().placeholderText().color());
        painter.drawText(x + 11, height() - fontMetrics().descent(), kind);
        x += fontMetrics().horizontalAdvance(kind) + 20;
    }
    const QString from = m_shownMs < m_totalMs ? tr(" from %L1 ms").arg(m_startMs, 0, 'f', 3) : QString();
    if (!m_spans.empty())
        painter.drawText(rect(), Qt::AlignRight | Qt::AlignBottom,
                         tr("%L1 ms").arg(m_shownMs, 0, m_shownMs < 100 ? 'g' : 'f', m_shownMs < 100 ? 3 : 0) + from);
}

bool Timeline::event(QEvent* event)
{
    if (event->type() != QEvent::ToolTip)
        return QWidget::event(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    QString text;
    for (const Span& span : m_spans) {
        if (const QRectF bar = barOf(span); !bar.isEmpty() && bar.adjusted(-2, 0, 2, 0).contains(help->pos()))
            text = tr("%4 %5 on queue %1: %L2 ms, from %L3 ms")
                       .arg(span.queue)
                       .arg(span.ms)
                       .arg(span.startMs)
                       .arg(toQt(nameOf(span.kind)), toQt(span.name));
    }
    QToolTip::showText(help->globalPos(), plainTip(text), this);
    return true;
}

} // namespace kernlathe::ui
