#pragma once

#include "core/tasks/tune/Tuner.h"
#include "ui/panes/Pane.h"

#include <QWidget>

class QLabel;
class QSpinBox;
class QTabWidget;
class QToolButton;
class QTreeWidget;

namespace kernlathe::ui {

class DiffPane;
class TuningPlot;

/// The choices of the last search, the fastest first and as a plot, the winner's rewrites, and the budget of the next.
class TuningView : public QWidget {
    Q_OBJECT

public:
    explicit TuningView(const Workbench& workbench);

Q_SIGNALS:
    void wanted();

private:
    void start(TuneRequest request);
    void writeWinner();
    /// Returns the status line.
    QString showResult(const TuneResult& tuning, bool forgets);
    void showTuning(const TuneResult& tuning, const QString& summary);
    void clear();

    Session& m_session;
    QTreeWidget* m_choices;
    TuningPlot* m_plot;
    DiffPane* m_diff;
    QTabWidget* m_details;
    QLabel* m_summary;
    QSpinBox* m_budget;
    QToolButton* m_write;
    QToolButton* m_copyFlags;
    Choice m_writable;
    QString m_flags;
};

} // namespace kernlathe::ui
