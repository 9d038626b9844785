#pragma once

#include "ui/panes/Pane.h"

#include <QWidget>

#include <set>

class QLabel;
class QTreeWidget;
class QTreeWidgetItem;

namespace kernlathe::ui {

/// What the work-item that is being debugged has and does at the current line.
class VariablesPane : public QWidget {
    Q_OBJECT

public:
    explicit VariablesPane(const Workbench& workbench);

private:
    void refresh();
    void showHeading(const Trace& trace);
    void addLine(const Event& event);
    void addVariables(const Trace& trace);
    void addLocalMemory(const Trace& trace);
    void addCalls(const Trace& trace);
    QTreeWidgetItem* addSection(const QString& title);
    QTreeWidgetItem* addValue(QTreeWidgetItem* parent, const QString& name, const Json& value,
                              const QString& type = {});
    void addRead(QTreeWidgetItem* parent, const QString& name, const TracedAccess& read);
    void activate(QTreeWidgetItem* row);

    Debugger& m_debugger;
    QLabel* m_heading;
    QLabel* m_remark;
    QTreeWidget* m_rows;
    std::map<QTreeWidgetItem*, std::function<void()>> m_links; ///< What a double click on a row does.
    std::set<QString> m_opened;                                ///< The values whose parts are on show.
};

/// Adds the commands that start the debugger and step through its record. Returns those that deserve a button.
QList<QAction*> addDebugCommands(const Workbench& workbench, QWidget& pane);

} // namespace kernlathe::ui
