#pragma once

#include <QCoreApplication>

class QDockWidget;
class QMainWindow;
class QStackedWidget;

namespace kernlathe::ui {

class ArgumentsPane;
class BuildLogPane;
class DataView;
class Document;
class EditorTabs;
class LogPane;
class MemoryPane;
class ProblemsPane;
class TextPane;
class TimingPane;

/// Makes the window's panes and lays them out. The window owns them.
struct Panes {
    Panes(QMainWindow& window, Document& document);

    /// Shows the editors in place of the words of welcome.
    void showEditors() const;
    static QDockWidget& dockOf(const QWidget& pane);

    QStackedWidget* centre;
    EditorTabs* editors;
    DataView* input;
    DataView* output;
    ArgumentsPane* arguments;
    MemoryPane* memory;
    ProblemsPane* problems;
    BuildLogPane* buildLog;
    TextPane* printed;
    TimingPane* timing;
    LogPane* log;
    QList<QDockWidget*> docks;

    Q_DECLARE_TR_FUNCTIONS(Panes)
};

} // namespace kernlathe::ui
