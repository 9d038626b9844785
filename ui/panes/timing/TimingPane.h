#pragma once

#include <QWidget>

class QListWidget;

namespace kernlathe::ui {

class BenchmarkView;
class ComparisonView;
class RunsView;
class TuningView;

/// The history of runs, and the last benchmark, tuning and comparison, one at a time.
class TimingPane : public QWidget {
    Q_OBJECT

public:
    explicit TimingPane(QWidget* parent = nullptr);

    /// Takes one of the four.
    void showView(const QWidget* view);

    RunsView* runs;
    BenchmarkView* benchmark;
    TuningView* tuning;
    ComparisonView* devices;

private:
    QListWidget* m_titles;
};

} // namespace kernlathe::ui
