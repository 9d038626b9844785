#pragma once

#include "core/statistics/RunHistory.h"
#include "core/tasks/bench/Against.h"
#include "ui/panes/Pane.h"

#include <QWidget>

class QLabel;
class QToolButton;
class QTreeWidget;

namespace kernlathe::ui {

class Timeline;

/// The times and the traffic of the last runs, the newest first, and the timeline of one. One run can be the baseline,
/// against whose version the project is timed.
class RunsView : public QWidget {
    Q_OBJECT

public:
    explicit RunsView(const Workbench& workbench);

    const RunHistory& history() const { return m_history; }

    /// Called when the pane comes to the front. Behind another, it spends no time on its rows.
    void showRuns();

Q_SIGNALS:
    void wanted();

private:
    void addRun(const Report& report);
    void exportCsv();
    void exportTrace();
    void save(const QString& title, const QString& name, const QString& filter, std::string text);
    const RunRecord* chosen() const;
    void pinBaseline();
    void timeAgainstBaseline();
    void showChosen();

    Session& m_session;
    FileDialogs& m_dialogs;
    RunHistory m_history;
    std::map<uint64_t, AgainstRequest> m_versions; ///< What each run of the history ran, as the other version.
    QTreeWidget* m_runs;
    Timeline* m_timeline;
    QLabel* m_summary;
    QLabel* m_verdict;
    QList<QToolButton*> m_buttons;
    QTimer m_showSoon; ///< The rows cannot keep up with the frames of a project that plays.
};

} // namespace kernlathe::ui
