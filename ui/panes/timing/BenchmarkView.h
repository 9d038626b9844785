#pragma once

#include "core/tasks/bench/Benchmark.h"
#include "ui/panes/Pane.h"

#include <QWidget>

class QLabel;
class QTreeWidget;

namespace kernlathe::ui {

/// The figures of the last benchmark: the project's times, and beside them the device's transfer rates.
class BenchmarkView : public QWidget {
    Q_OBJECT

public:
    explicit BenchmarkView(const Workbench& workbench);

Q_SIGNALS:
    void wanted();

private:
    void start();
    /// Returns the status line.
    QString showResult(const BenchmarkResult& result);
    void clear();
    void showTimes(const BenchmarkResult& result);
    void showTransfers(const DeviceRates& rates);

    Session& m_session;
    QTreeWidget* m_times;
    QTreeWidget* m_transfers;
    QLabel* m_summary;
};

} // namespace kernlathe::ui
