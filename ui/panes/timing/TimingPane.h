#pragma once

#include "ui/panes/Pane.h"

#include <QWidget>

class QListWidget;
class QStackedWidget;

namespace kernlathe::ui {

/// The history of runs, and the last benchmark, tuning and comparison, one at a time. Each view has its own commands.
class TimingPane : public QWidget {
    Q_OBJECT

public:
    explicit TimingPane(const Workbench& workbench);

private:
    /// The view comes to the front when it says that it is wanted.
    template <typename View>
    void addView(const QString& title, View* view);

    QListWidget* m_titles;
    QStackedWidget* m_views;
};

} // namespace kernlathe::ui
