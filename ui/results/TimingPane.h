#pragma once

#include <QWidget>

class QListWidget;

namespace kernlathe::ui {

class BenchmarkView;
class RunsView;
class TuningView;

/// The history of runs, the last benchmark and the last tuning, one at a time.
class TimingPane : public QWidget {
    Q_OBJECT

public:
    explicit TimingPane(QWidget* parent = nullptr);

    /// Takes one of the three.
    void showView(const QWidget* view);

    RunsView* runs;
    BenchmarkView* benchmark;
    TuningView* tuning;

private:
    QListWidget* m_titles;
};

} // namespace kernlathe::ui
