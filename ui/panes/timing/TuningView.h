#pragma once

#include "core/tasks/tune/Tuner.h"

#include <QWidget>

class QLabel;
class QSpinBox;
class QTreeWidget;

namespace kernlathe::ui {

class TuningPlot;

/// The choices of the last search, the fastest first and as a plot, and the budget of the next.
class TuningView : public QWidget {
    Q_OBJECT

public:
    explicit TuningView(QWidget* parent = nullptr);

    double budgetSeconds() const;
    void showTuning(const TuneResult& tuning, const QString& summary);
    void clear();

private:
    QTreeWidget* m_choices;
    TuningPlot* m_plot;
    QLabel* m_summary;
    QSpinBox* m_budget;
};

} // namespace kernlathe::ui
