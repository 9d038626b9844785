#include "ui/widgets/Banner.h"

#include "ui/widgets/Controls.h"
#include "ui/widgets/Text.h"

#include <QPainter>

namespace kernlathe::ui {

Banner::Banner(const QString& name, QWidget* parent) : QWidget(parent), m_text(plainLabel(this, name))
{
    m_text->setWordWrap(true);
    m_text->setTextInteractionFlags(Qt::TextSelectableByMouse);
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(8, 4, 4, 4);
    layout->addWidget(m_text, 1);
    hide();
}

void Banner::say(const QString& text)
{
    m_text->setText(text);
    setVisible(!text.isEmpty());
}

QWidget* Banner::addButton(const QString& name, const QString& title, const std::function<void()>& act)
{
    QWidget* button = toolButton(this, name, title, act);
    layout()->addWidget(button);
    return button;
}

void Banner::paintEvent(QPaintEvent* /*event*/)
{
    QPainter(this).fillRect(rect(), QColor(240, 180, 40, 70));
}

} // namespace kernlathe::ui
