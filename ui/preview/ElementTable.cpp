#include "ui/preview/ElementTable.h"

#include "ui/Text.h"

namespace kernlathe::ui {

void ElementTable::setPicture(PicturePtr picture)
{
    beginResetModel();
    m_picture = std::move(picture);
    const Type element = m_picture ? m_picture->array.shape.element : Type{};
    m_leaves = leavesOf(element);
    m_names = leafNamesOf(element);
    endResetModel();
}

int ElementTable::rowCount(const QModelIndex& parent) const
{
    return parent.isValid() || !m_picture ? 0 : static_cast<int>(std::min(m_picture->array.shape.count(), mostRows));
}

int ElementTable::columnCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(m_leaves.size());
}

QVariant ElementTable::data(const QModelIndex& index, int role) const
{
    if (role != Qt::DisplayRole || !index.isValid())
        return {};
    const Leaf& leaf = m_leaves.at(static_cast<size_t>(index.column()));
    return toQt(toString(load(leaf.scalar, m_picture->array.at(static_cast<uint64_t>(index.row())) + leaf.offset),
                         leaf.scalar));
}

QVariant ElementTable::headerData(int section, Qt::Orientation orientation, int role) const
{
    if (role != Qt::DisplayRole || section < 0 || (orientation == Qt::Horizontal && section >= std::ssize(m_names)))
        return {};
    if (orientation == Qt::Vertical)
        return section;
    const std::string& name = m_names[static_cast<size_t>(section)];
    return name.empty() ? tr("value") : toQt(name);
}

} // namespace kernlathe::ui
