#pragma once

#include "core/tasks/profile/Profile.h"
#include "ui/panes/Pane.h"

#include <QWidget>

class QLabel;
class QTreeWidget;

namespace kernlathe::ui {

class Roofline;

/// The last profile: its kernels with the findings of each, the roofline, and the words on the chosen row.
class ProfilePane : public QWidget {
    Q_OBJECT

public:
    explicit ProfilePane(const Workbench& workbench);

private:
    void start();
    /// Returns the status line.
    QString showProfile(const ProfileResult& result);
    void showChosen();
    void clear();

    Session& m_session;
    QTreeWidget* m_kernels;
    Roofline* m_roofline;
    QLabel* m_details;
};

} // namespace kernlathe::ui
