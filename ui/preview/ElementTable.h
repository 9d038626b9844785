#pragma once

#include "ui/preview/Picture.h"

#include <QAbstractTableModel>

namespace kernlathe::ui {

/// A row for each element of some data, and a column for each of an element's numbers.
class ElementTable : public QAbstractTableModel {
    Q_OBJECT

public:
    using QAbstractTableModel::QAbstractTableModel;

    void setPicture(PicturePtr picture);

    int rowCount(const QModelIndex& parent) const override;
    int columnCount(const QModelIndex& parent) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

    /// Qt's header views keep a record for each row.
    static constexpr uint64_t mostRows = 1'000'000;

private:
    PicturePtr m_picture;
    std::vector<Leaf> m_leaves;
    std::vector<std::string> m_names;
};

} // namespace kernlathe::ui
