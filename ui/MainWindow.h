#pragma once

#include "ui/Docks.h"
#include "ui/files/Opener.h"

#include <QMainWindow>

namespace kernlathe::ui {

/// Lays out the window around one Session, and passes the window's own events on to it.
class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    MainWindow();
    ~MainWindow() override;

    Session& session() { return m_session; }
    /// See Opener::open.
    void open(std::vector<std::string> paths) { m_opener.open(std::move(paths)); }

protected:
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    void layOutCentre();
    void layOutToolBar();
    void layOutStatusBar();
    void showState();

    Session m_session;
    FileDialogs m_dialogs{*this, m_session};
    Saver m_saver{m_session, m_dialogs};
    Opener m_opener{m_session, m_dialogs, m_saver};
    Commands m_commands;
    Workbench m_workbench{m_session, m_commands, m_dialogs};
    Docks m_docks{*this, m_workbench};
    bool m_mayClose = false;
};

} // namespace kernlathe::ui
