#include "ui/forms/FormField.h"

#include "ui/widgets/Text.h"

#include <QKeyEvent>
#include <QPainter>
#include <QToolTip>

namespace kernlathe::ui {

FormField::FormField(QWidget* parent) : QLineEdit(parent)
{
    // A placeholder is in italics, so that it is not taken for a value.
    const auto slant = [this](const QString& text) {
        if (QFont own = font(); own.italic() != text.isEmpty()) {
            own.setItalic(text.isEmpty());
            setFont(own);
        }
    };
    connect(this, &QLineEdit::textChanged, this, slant);
    slant({});
}

void FormField::setValue(const QString& value)
{
    if (std::exchange(m_value, value) == value)
        return;
    setAccessibleDescription(value);
    makeRoom();
    update();
}

QString FormField::shownValue() const
{
    return m_value.isEmpty() ? m_value : fontMetrics().elidedText("= " + m_value, Qt::ElideRight, width() * 6 / 10);
}

void FormField::makeRoom()
{
    const int room = m_value.isEmpty() ? 0 : fontMetrics().horizontalAdvance(shownValue()) + 5;
    if (textMargins().right() != room)
        setTextMargins(0, 0, room, 0);
}

void FormField::resizeEvent(QResizeEvent* event)
{
    QLineEdit::resizeEvent(event);
    makeRoom();
}

void FormField::paintEvent(QPaintEvent* event)
{
    QLineEdit::paintEvent(event);
    QPainter painter(this);
    painter.setPen(palette().link().color());
    painter.drawText(rect().adjusted(0, 0, -4, 0), Qt::AlignRight | Qt::AlignVCenter, shownValue());
}

bool FormField::event(QEvent* event)
{
    // The field may be too short for its text.
    if (event->type() == QEvent::ToolTip && !text().isEmpty()) {
        const QString whole = m_value.isEmpty() ? text() : text() + " = " + m_value;
        QToolTip::showText(static_cast<QHelpEvent*>(event)->globalPos(), plainTip(whole.left(2000)) + toolTip(), this);
        return true;
    }
    const auto* key = event->type() == QEvent::ShortcutOverride ? static_cast<QKeyEvent*>(event) : nullptr;
    return !(key && (key->matches(QKeySequence::Undo) || key->matches(QKeySequence::Redo))) && QLineEdit::event(event);
}

} // namespace kernlathe::ui
