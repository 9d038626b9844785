#pragma once

#include <QComboBox>
#include <QHBoxLayout>
#include <QToolButton>

#include <functional>

class QLabel;
class QTreeWidget;
class QTreeWidgetItem;

namespace kernlathe::ui {

/// One of resources/icons.
QIcon iconNamed(const QString& name);

/// The title is its caption, or its tool tip if it has an icon.
QToolButton* toolButton(QWidget* parent, const QString& name, const QString& title, const std::function<void()>& act,
                        const QString& icon = {});

/// It ignores the mouse wheel, so that scrolling its pane never changes its value by accident.
QComboBox* comboBox(QWidget* parent, const QString& name, const QString& title);

/// A list with columns, and no tree.
QTreeWidget* flatTable(QWidget* parent, const QString& name, const QString& title, const QStringList& headers);

/// Adds a row whose columns from `first` up to `end` hold numbers.
QTreeWidgetItem* addFigures(QTreeWidget& table, const QStringList& texts, int first, int end);

/// Unlike QTreeWidgetItem::setHidden, it lays the table out again only if that is a change.
void setRowShown(QTreeWidgetItem& row, bool isShown);
/// Holds a label of one line whose text changes often. In a layout, each change would have the whole window laid out
/// and painted again.
QWidget* steadyLine(QLabel* label);
/// Puts the parts in a row. Those that can grow share the spare width.
QWidget* sideBySide(QWidget* parent, const QList<QWidget*>& parts);

/// Asks with plain text, and returns the QMessageBox::StandardButton chosen.
int ask(QWidget* parent, const QString& text, int buttons);

} // namespace kernlathe::ui
