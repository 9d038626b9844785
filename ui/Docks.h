#pragma once

#include "ui/panes/Pane.h"

class QDockWidget;
class QMainWindow;

namespace kernlathe::ui {

/// Puts each pane of panes/List.inc into a dock, and arranges the docks. The window owns them.
class Docks {
public:
    Docks(QMainWindow& window, const Workbench& workbench);
    /// Deletes the docks, since their panes refer to the session.
    ~Docks();

    Docks(const Docks&) = delete;
    Docks& operator=(const Docks&) = delete;

    /// They are hidden while the start page is shown.
    void setShown(bool areShown);
    /// Keeps the layout for the next start.
    void remember() const;

private:
    void add(const Pane& pane, const Workbench& workbench);
    void resetLayout();

    QMainWindow& m_window;
    Settings& m_settings;
    std::vector<std::pair<QDockWidget*, Pane::Area>> m_docks;
    QByteArray m_layout; ///< While they are hidden.
    bool m_areShown = false;

    Q_DECLARE_TR_FUNCTIONS(Docks)
};

} // namespace kernlathe::ui
