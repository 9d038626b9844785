#include "ui/preview/DataView.h"

#include "ui/Text.h"
#include "ui/preview/ElementTable.h"
#include "ui/preview/ImageView.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QStackedLayout>
#include <QTableView>

namespace kernlathe::ui {

DataView::DataView(const QString& title, const QString& hint, QWidget* parent)
    : QWidget(parent), m_choice(new QComboBox(this)), m_caption(plainLabel(this, "caption")),
      m_hint(plainLabel(this, "hint")), m_image(new ImageView(this)), m_table(new QTableView(this)),
      m_elements(new ElementTable(this)), m_stack(new QStackedLayout)
{
    m_choice->setAccessibleName(title);
    m_choice->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    m_hint->setText(hint);
    m_hint->setAlignment(Qt::AlignCenter);
    m_hint->setWordWrap(true);
    m_hint->setFrameShape(QFrame::StyledPanel);
    m_table->setModel(m_elements);
    m_stack->addWidget(m_hint);
    m_stack->addWidget(m_image);
    m_stack->addWidget(m_table);

    auto* head = new QHBoxLayout;
    head->setSpacing(6);
    head->addWidget(new QLabel(title, this));
    head->addWidget(m_choice);
    head->addWidget(m_caption, 1);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(2, 2, 2, 0);
    layout->setSpacing(2);
    layout->addLayout(head);
    layout->addLayout(m_stack, 1);

    connect(m_choice, &QComboBox::activated, this, &DataView::showCurrent);
    connect(m_image, &ImageView::hovered, this, &DataView::describe);
    showCurrent();
}

void DataView::setPictures(Pictures pictures)
{
    m_isStale = false;
    m_pictures = std::move(pictures);
    const QString chosen = m_choice->currentText();
    m_choice->clear();
    for (const auto& [name, picture] : m_pictures)
        m_choice->addItem(toQt(name));
    m_choice->setCurrentText(chosen);
    showCurrent();
}

void DataView::setStale(bool isStale)
{
    m_isStale = isStale;
    describe({-1, -1});
}

PicturePtr DataView::current() const
{
    const auto found = m_pictures.find(m_choice->currentText().toStdString());
    return found == m_pictures.end() ? nullptr : found->second;
}

void DataView::showCurrent()
{
    const PicturePtr picture = current();
    const bool isImage = picture && !picture->image.isNull();
    m_choice->setVisible(picture != nullptr);
    m_image->setImage(isImage ? picture->image : QImage());
    m_elements->setPicture(isImage ? nullptr : picture);
    if (isImage)
        m_stack->setCurrentWidget(m_image);
    else
        m_stack->setCurrentWidget(picture ? static_cast<QWidget*>(m_table) : m_hint);
    describe({-1, -1});
}

void DataView::describe(QPoint pixel)
{
    const PicturePtr picture = current();
    if (!picture) {
        m_caption->clear();
        return;
    }
    const Shape& shape = picture->array.shape;
    QStringList parts{toQt(toString(shape))};
    if (picture->image.rect().contains(pixel)) {
        const std::byte* element =
            picture->array.at(static_cast<uint64_t>(pixel.y()) * shape.width() + static_cast<uint64_t>(pixel.x()));
        parts = QStringList{tr("x=%1, y=%2:").arg(pixel.x()).arg(pixel.y())};
        for (const Leaf& leaf : leavesOf(shape.element))
            parts << toQt(toString(load(leaf.scalar, element + leaf.offset), leaf.scalar));
    } else if (picture->image.isNull() && shape.count() > ElementTable::mostRows) {
        parts << tr("(the first %L1)").arg(ElementTable::mostRows);
    }
    if (m_isStale)
        parts << tr("(stale: from an earlier run)");
    m_caption->setText(parts.join("  "));
}

} // namespace kernlathe::ui
