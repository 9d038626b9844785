#include "ui/panes/arguments/LayoutBar.h"

#include <QPainter>

namespace kernlathe::ui {

LayoutBar::LayoutBar(Type record, QWidget* parent) : QWidget(parent), m_record(std::move(record))
{
    setAccessibleName(tr("%1 bytes, aligned to %2").arg(m_record.size).arg(m_record.align));
    setToolTip(accessibleName());
}

QColor LayoutBar::colourOf(size_t field)
{
    static constexpr std::array<QRgb, 5> colours{0x4c8bd9, 0x4fae6b, 0xd9a03f, 0xa874d1, 0xd9706a};
    return {colours.at(field % colours.size())};
}

void LayoutBar::paintEvent(QPaintEvent* /*event*/)
{
    QPainter painter(this);
    const QString size = tr("%1 B").arg(m_record.size);
    const QRectF bar = QRectF(rect()).adjusted(2, 5, -fontMetrics().horizontalAdvance(size) - 8, -5);
    painter.drawText(rect().adjusted(0, 0, -2, 0), Qt::AlignRight | Qt::AlignVCenter, size);
    painter.fillRect(bar, QBrush(palette().placeholderText().color(), Qt::BDiagPattern));
    const double perByte = bar.width() / static_cast<double>(std::max<uint64_t>(m_record.size, 1));
    for (size_t i = 0; i < m_record.fields.size(); ++i) {
        const Field& field = m_record.fields[i];
        painter.fillRect(QRectF(bar.x() + static_cast<double>(field.offset) * perByte, bar.y(),
                                std::max(static_cast<double>(field.type.size) * perByte, 1.0), bar.height()),
                         colourOf(i));
    }
    painter.setPen(palette().placeholderText().color());
    painter.drawRect(bar);
}

} // namespace kernlathe::ui
