#pragma once

#include "core/tasks/bench/Benchmark.h"

#include <QWidget>

class QLabel;
class QTreeWidget;

namespace kernlathe::ui {

/// The figures of the last benchmark: the project's times, and beside them the device's transfer rates.
class BenchmarkView : public QWidget {
    Q_OBJECT

public:
    explicit BenchmarkView(QWidget* parent = nullptr);

    void showResult(const BenchmarkResult& result);
    void clear();

private:
    void showTimes(const BenchmarkResult& result);
    void showTransfers(const DeviceRates& rates);

    QTreeWidget* m_times;
    QTreeWidget* m_transfers;
    QLabel* m_summary;
};

} // namespace kernlathe::ui
