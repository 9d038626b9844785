#pragma once

#include "ui/panes/Pane.h"

#include <QWidget>

class QLabel;
class QSpinBox;

namespace kernlathe::ui {

/// The controls for frames, and for the launch after which the data is shown. Each shows only where it has a use.
class PlayBar : public QWidget {
    Q_OBJECT

public:
    /// `shownData` gives the name of the data that Save Frames saves, and a file name for it.
    PlayBar(const Workbench& workbench, std::function<std::pair<std::string, QString>()> shownData, QWidget* parent);

private:
    void refresh();
    void saveFrames();

    Session& m_session;
    FileDialogs& m_dialogs;
    std::function<std::pair<std::string, QString>()> m_shownData;
    QAction* m_play = nullptr;
    QWidget* m_frames = nullptr;
    QLabel* m_clock;
    QSpinBox* m_launch;
};

} // namespace kernlathe::ui
