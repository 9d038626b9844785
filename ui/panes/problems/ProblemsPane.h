#pragma once

#include "ui/panes/Pane.h"

#include <QTreeWidget>

namespace kernlathe::ui {

/// Errors, warnings and notes. A click on one leads to its line.
class ProblemsPane : public QTreeWidget {
    Q_OBJECT

public:
    explicit ProblemsPane(const Workbench& workbench);

    const Diagnostics& diagnostics() const { return m_diagnostics; }

private:
    void refresh();
    /// Chooses the next problem that has a line, starting over after the last.
    void chooseNext();
    void choose(QTreeWidgetItem* row);
    void showMenu(QPoint position);

    Session& m_session;
    Diagnostics m_diagnostics;
};

/// Adds the commands that check the project and show what they find as problems.
void addCheckCommands(const Workbench& workbench);

} // namespace kernlathe::ui
