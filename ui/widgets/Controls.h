#pragma once

#include <QComboBox>
#include <QHBoxLayout>
#include <QToolButton>

#include <functional>

class QTreeWidget;
class QTreeWidgetItem;

namespace kernlathe::ui {

/// One of resources/icons.
QIcon iconNamed(const QString& name);

/// With an icon the title is its tool tip, and otherwise its caption.
QToolButton* toolButton(QWidget* parent, const QString& name, const QString& title, const std::function<void()>& act,
                        const QString& icon = {});

/// The wheel scrolls its pane, and does not change whatever value happens to pass under it.
QComboBox* comboBox(QWidget* parent, const QString& name, const QString& title);

/// A list with columns, and no tree.
QTreeWidget* flatTable(QWidget* parent, const QString& name, const QString& title, const QStringList& headers);

/// Adds a row whose columns from `first` up to `end` hold numbers.
QTreeWidgetItem* addFigures(QTreeWidget& table, const QStringList& texts, int first, int end);

/// Those that can grow share the spare width.
QWidget* sideBySide(QWidget* parent, const QList<QWidget*>& parts);

/// Asks with plain text, and returns the QMessageBox::StandardButton chosen.
int ask(QWidget* parent, const QString& text, int buttons);

/// Throws an Error if Qt has replaced bytes of it that are not UTF-8, since it is then another file's name.
std::string pathFromQt(const QString& path);

/// Whether the file is there, and is not meant to be written.
bool isReadOnly(const std::string& path);

/// Empty if the user cancels. Throws as pathFromQt() does.
std::string askWhereToSave(QWidget* parent, const QString& title, const QString& suggestion, const QString& filter);

} // namespace kernlathe::ui
