#pragma once

#include "core/statistics/RunHistory.h"

#include <QWidget>

class QLabel;
class QToolButton;
class QTreeWidget;

namespace kernlathe::ui {

class Timeline;

/// The times and the traffic of the last runs, the newest first, and the timeline of one.
class RunsView : public QWidget {
    Q_OBJECT

public:
    explicit RunsView(QWidget* parent = nullptr);

    void addRun(const Report& report);
    void setPeak(const std::string& device, double peak) { m_peaks[device] = peak; }
    /// With its share of the device's peak, once a benchmark has measured that.
    QString bandwidthOf(const Report& report) const;
    const RunHistory& history() const { return m_history; }

    /// Called when the pane comes to the front. Behind another, it spends no time on its rows.
    void showRuns();

    void exportCsv();
    void exportTrace();

Q_SIGNALS:
    void saveWanted(const QString& title, const QString& name, const QString& filter, const std::string& text);

private:
    const RunRecord* chosen() const;
    void pinBaseline();
    void showChosen();

    RunHistory m_history;
    std::map<std::string, double> m_peaks;
    QTreeWidget* m_runs;
    Timeline* m_timeline;
    QLabel* m_summary;
    QList<QToolButton*> m_buttons;
};

} // namespace kernlathe::ui
