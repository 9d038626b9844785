#pragma once

#include "core/model/Shape.h"

#include <QAbstractTableModel>
#include <QTableView>

class QScrollBar;

namespace kernlathe::ui {

/// A window on some data: a row for each of a few elements, and a column for each of an element's numbers. Qt's views
/// keep a record for each row of their model, so the model never has all of them.
class ElementModel : public QAbstractTableModel {
    Q_OBJECT

public:
    using QAbstractTableModel::QAbstractTableModel;

    /// Numbers that differ from those of an alike reference show both.
    void setArrays(std::optional<Array> array, std::optional<Array> reference);
    void setWindow(uint64_t first, int rows);
    uint64_t first() const { return m_first; }
    uint64_t count() const { return m_array ? m_array->shape.count() : 0; }

    int rowCount(const QModelIndex& parent) const override;
    int columnCount(const QModelIndex& parent) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    std::optional<Array> m_array;
    std::optional<Array> m_reference;
    std::vector<Leaf> m_leaves;
    std::vector<std::string> m_names;
    uint64_t m_first = 0;
    int m_rows = 0;
};

/// Scrolls through data of any length.
class ElementTable : public QWidget {
    Q_OBJECT

public:
    explicit ElementTable(QWidget* parent = nullptr);

    void setArrays(std::optional<Array> array, std::optional<Array> reference);

    /// Selects the element, and brings it into view.
    void goTo(uint64_t element);

    /// The selected row, or with none all rows in view, under the header. Tabs part the columns.
    QString textToCopy() const;

Q_SIGNALS:
    void picked(quint64 element);
    void menuWanted(quint64 element);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    int fittingRows() const;
    void scrollTo(uint64_t first);
    bool moveBy(int key);

    ElementModel* m_model;
    QTableView* m_view;
    QScrollBar* m_bar;
    std::optional<uint64_t> m_selected;
};

} // namespace kernlathe::ui
