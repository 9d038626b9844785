#pragma once

#include <QCoreApplication>

class QDockWidget;
class QMainWindow;
class QStackedWidget;

namespace kernlathe::ui {

class ArgumentsPane;
class Banner;
class BuildLogPane;
class DevicePane;
class Document;
class EditorTabs;
class MemoryPane;
class PreviewPane;
class ProblemsPane;
class ProgramPane;
class StartPage;
class TextPane;
class TimingPane;
class WorkaroundsPane;

/// Makes the window's panes and lays them out. The window owns them.
class Panes {
public:
    Panes(QMainWindow& window, Document& document);

    /// The editors and the docks take the place of the start page, or the reverse.
    void showWorkbench(bool isShown);
    void resetLayout();

    /// Keeps the window's size and its layout for the next start.
    void remember() const;

    static QDockWidget& dockOf(const QWidget& pane);
    static void bringForward(const QWidget& pane);

    Banner* recovery;
    Banner* backup;
    Banner* conflict;
    StartPage* start;
    EditorTabs* editors;
    PreviewPane* preview;
    ArgumentsPane* arguments;
    MemoryPane* memory;
    ProgramPane* program;
    ProblemsPane* problems;
    BuildLogPane* buildLog;
    TextPane* printed;
    TimingPane* timing;
    WorkaroundsPane* workarounds;
    DevicePane* device;
    QList<QDockWidget*> docks;

private:
    QMainWindow& m_window;
    QStackedWidget* m_centre;
    QByteArray m_layout; ///< While the start page is shown.

    Q_DECLARE_TR_FUNCTIONS(Panes)
};

} // namespace kernlathe::ui
