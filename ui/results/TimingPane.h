#pragma once

#include "core/analysis/RunHistory.h"

#include <QWidget>

class QLabel;
class QToolButton;
class QTreeWidget;

namespace kernlathe::ui {

class Timeline;

/// The times and the traffic of the last runs, the newest first, and the timeline of one.
class TimingPane : public QWidget {
    Q_OBJECT

public:
    explicit TimingPane(QWidget* parent = nullptr);

    void addRun(const Report& report);
    const RunHistory& history() const { return m_history; }

    /// Called when the pane comes to the front. Behind another, it spends no time on its rows.
    void showRuns();

    void exportCsv();
    void exportTrace();

private:
    const RunRecord* chosen() const;
    void pinBaseline();
    void showChosen();
    void write(const QString& title, const QString& suggestion, const QString& filter, const std::string& text);

    RunHistory m_history;
    QTreeWidget* m_runs;
    Timeline* m_timeline;
    QLabel* m_summary;
    QList<QToolButton*> m_buttons;
};

} // namespace kernlathe::ui
