#include "ui/panes/preview/ElementTable.h"

#include "core/statistics/Statistics.h"
#include "ui/panes/preview/Rendering.h"
#include "ui/widgets/Text.h"

#include <QCoreApplication>
#include <QHBoxLayout>
#include <QHeaderView>
#include <QKeyEvent>
#include <QScrollBar>
#include <QTimer>

#include <cmath>

namespace kernlathe::ui {
namespace {

/// A scroll bar counts in int, so one of its steps may have to stand for several elements.
uint64_t elementsPerStep(uint64_t count)
{
    return count / INT_MAX + 1;
}

} // namespace

void ElementModel::setArrays(std::optional<Array> array, std::optional<Array> reference)
{
    beginResetModel();
    m_array = std::move(array);
    m_reference = std::move(reference);
    const Type element = m_array ? m_array->shape.element : Type{};
    m_leaves = leavesOf(element);
    m_names = leafNamesOf(element);
    m_rows = 0;
    endResetModel();
}

void ElementModel::setWindow(uint64_t first, int rows)
{
    rows = static_cast<int>(std::min(static_cast<uint64_t>(rows), count()));
    m_first = std::min(first, count() - static_cast<uint64_t>(rows));
    if (rows != m_rows) {
        beginResetModel();
        m_rows = rows;
        endResetModel();
    } else if (rows > 0 && !m_leaves.empty()) {
        Q_EMIT dataChanged(index(0, 0), index(rows - 1, columnCount({}) - 1));
        Q_EMIT headerDataChanged(Qt::Vertical, 0, rows - 1);
    }
}

int ElementModel::rowCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : m_rows;
}

int ElementModel::columnCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(m_leaves.size());
}

QVariant ElementModel::data(const QModelIndex& index, int role) const
{
    if (!index.isValid() || !m_array)
        return {};
    const Leaf& leaf = m_leaves.at(static_cast<size_t>(index.column()));
    const auto numberIn = [&](const Array& array) {
        return load(leaf.scalar, array.at(m_first + static_cast<uint64_t>(index.row())) + leaf.offset);
    };
    const Number own = numberIn(*m_array);
    const Number other = m_reference ? numberIn(*m_reference) : own;
    const bool differs = areApart(own, other);
    if (role == Qt::DisplayRole)
        return toQt(toString(own, leaf.scalar) + (differs ? " (" + toString(other, leaf.scalar) + ")" : ""));
    if (role == Qt::TextAlignmentRole)
        return QVariant::fromValue(Qt::AlignRight | Qt::AlignVCenter);
    if (role != Qt::BackgroundRole || (std::isfinite(own.asReal()) && !differs))
        return {};
    QColor colour(std::isnan(own.asReal()) ? nanColour : infinityColour);
    colour = std::isfinite(own.asReal()) ? QColor(255, 170, 0) : colour;
    colour.setAlpha(110);
    return colour;
}

QVariant ElementModel::headerData(int section, Qt::Orientation orientation, int role) const
{
    if (role != Qt::DisplayRole || !m_array || section < 0 ||
        section >= (orientation == Qt::Horizontal ? columnCount({}) : m_rows))
        return {};
    const uint64_t element = m_first + static_cast<uint64_t>(section);
    if (orientation == Qt::Vertical)
        return m_array->shape.extent.size() == 1 ? QString::number(element)
                                                 : toQt(coordinatesOf(m_array->shape, element));
    const std::string& name = m_names[static_cast<size_t>(section)];
    return name.empty() ? tr("value") : toQt(name);
}

ElementTable::ElementTable(QWidget* parent)
    : QWidget(parent), m_model(new ElementModel(this)), m_view(new QTableView(this)),
      m_bar(new QScrollBar(Qt::Vertical, this))
{
    m_view->setModel(m_model);
    m_view->setAccessibleName(tr("Elements"));
    m_view->setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_view->setSelectionBehavior(QAbstractItemView::SelectRows);
    m_view->setSelectionMode(QAbstractItemView::SingleSelection);
    m_view->setTabKeyNavigation(false);
    m_view->verticalHeader()->setSectionResizeMode(QHeaderView::Fixed);
    m_view->verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 4);
    m_view->installEventFilter(this);
    m_view->viewport()->installEventFilter(this);
    setFocusProxy(m_view);
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(m_view);
    layout->addWidget(m_bar);
    connect(m_bar, &QScrollBar::valueChanged, this,
            [this](int value) { scrollTo(static_cast<uint64_t>(value) * elementsPerStep(m_model->count())); });
    m_view->setContextMenuPolicy(Qt::CustomContextMenu);
    connect(m_view, &QWidget::customContextMenuRequested, this, [this](QPoint position) {
        if (const QModelIndex index = m_view->indexAt(position); index.isValid())
            Q_EMIT menuWanted(m_model->first() + static_cast<uint64_t>(index.row()));
    });
    connect(m_view, &QTableView::pressed, this, [this](const QModelIndex& index) {
        Q_EMIT picked(m_selected.emplace(m_model->first() + static_cast<uint64_t>(index.row())));
    });
}

void ElementTable::setArrays(std::optional<Array> array, std::optional<Array> reference)
{
    if (!array || array->shape.count() != m_model->count())
        m_selected.reset();
    const uint64_t first = array && array->shape.count() == m_model->count() ? m_model->first() : 0;
    // Wide enough for any number of the widest scalar, and for the reference's beside it.
    size_t widest = 1;
    for (const Leaf& leaf : leavesOf(array ? array->shape.element : Type{}))
        widest = std::max(widest, sizeOf(leaf.scalar));
    const int digits = (3 * static_cast<int>(widest) + 2) * (reference ? 2 : 1);
    m_view->horizontalHeader()->setDefaultSectionSize(std::max(digits, 7) * fontMetrics().horizontalAdvance('0') + 12);
    m_model->setArrays(std::move(array), std::move(reference));
    scrollTo(first);
}

int ElementTable::fittingRows() const
{
    return std::max(m_view->viewport()->height() / m_view->verticalHeader()->defaultSectionSize(), 1);
}

void ElementTable::scrollTo(uint64_t first)
{
    m_model->setWindow(first, fittingRows());
    const auto rows = static_cast<uint64_t>(m_model->rowCount({}));
    const uint64_t step = elementsPerStep(m_model->count());
    const QSignalBlocker quiet(m_bar);
    m_bar->setRange(0, static_cast<int>((m_model->count() - rows + step - 1) / step));
    m_bar->setPageStep(static_cast<int>(rows));
    m_bar->setValue(static_cast<int>(m_model->first() / step));
    if (m_selected >= m_model->first() && m_selected < m_model->first() + rows)
        m_view->selectRow(static_cast<int>(m_selected.value_or(0) - m_model->first()));
    else
        m_view->clearSelection();
}

void ElementTable::goTo(uint64_t element)
{
    m_selected = element;
    const auto rows = static_cast<uint64_t>(fittingRows());
    uint64_t first = m_model->first();
    if (element + 1 == first || element == first + rows)
        first = element < first ? element : first + 1;
    else if (element < first || element > first + rows)
        first = element - std::min(element, rows / 2);
    scrollTo(first);
}

QString ElementTable::textToCopy() const
{
    QString text;
    const QItemSelectionModel& selection = *m_view->selectionModel();
    for (int row = -1; row < m_model->rowCount({}); ++row) {
        if (row >= 0 && selection.hasSelection() && !selection.isRowSelected(row))
            continue;
        text += m_model->headerData(row, Qt::Vertical, Qt::DisplayRole).toString();
        for (int column = 0; column < m_model->columnCount({}); ++column)
            text += '\t' + (row < 0 ? m_model->headerData(column, Qt::Horizontal, Qt::DisplayRole)
                                    : m_model->index(row, column).data())
                               .toString();
        text += '\n';
    }
    return text;
}

bool ElementTable::moveBy(int key)
{
    const auto count = static_cast<int64_t>(m_model->count());
    const std::map<int, int64_t> moves{{Qt::Key_Up, -1},       {Qt::Key_Down, 1},    {Qt::Key_PageUp, -fittingRows()},
                                       {Qt::Key_Home, -count}, {Qt::Key_End, count}, {Qt::Key_PageDown, fittingRows()}};
    if (!moves.contains(key) || count == 0)
        return false;
    const auto from = static_cast<int64_t>(m_selected.value_or(m_model->first()));
    const auto to = static_cast<uint64_t>(std::clamp<int64_t>(from + moves.at(key), 0, count - 1));
    goTo(to);
    Q_EMIT picked(to);
    return true;
}

bool ElementTable::eventFilter(QObject* watched, QEvent* event)
{
    if (event->type() == QEvent::Resize && watched == m_view->viewport())
        QTimer::singleShot(0, this, [this] { scrollTo(m_model->first()); }); // It may come in the middle of a reset.
    if (event->type() == QEvent::Wheel && static_cast<QWheelEvent*>(event)->angleDelta().y() != 0) {
        QCoreApplication::sendEvent(m_bar, event);
        return true;
    }
    return event->type() == QEvent::KeyPress && moveBy(static_cast<QKeyEvent*>(event)->key());
}

} // namespace kernlathe::ui
