#include "ui/panes/timing/TimingPane.h"

#include "ui/panes/timing/BenchmarkView.h"
#include "ui/panes/timing/ComparisonView.h"
#include "ui/panes/timing/RunsView.h"
#include "ui/panes/timing/TuningView.h"

#include <QHBoxLayout>
#include <QListWidget>
#include <QPointer>
#include <QStackedWidget>

namespace kernlathe::ui {

template <typename View>
void TimingPane::addView(const QString& title, View* view)
{
    m_titles->addItem(title);
    const int row = m_views->addWidget(view);
    if constexpr (requires { &View::wanted; }) {
        connect(view, &View::wanted, this, [this, row] {
            m_titles->setCurrentRow(row);
            bringForward(*this);
        });
    }
}

TimingPane::TimingPane(const Workbench& workbench) : m_titles(new QListWidget(this)), m_views(new QStackedWidget(this))
{
    auto* runs = new RunsView(workbench);
    addView(tr("Runs"), runs);
    addView(tr("Benchmark"), new BenchmarkView(workbench));
    addView(tr("Tuning"), new TuningView(workbench));
    addView(tr("Devices"), new ComparisonView(workbench));

    // The pane is low and wide, so tabs would take too much of its height.
    m_titles->setObjectName("timingViews");
    m_titles->setAccessibleName(tr("View"));
    m_titles->setFixedWidth(m_titles->sizeHintForColumn(0) + 16);
    m_titles->setCurrentRow(0);
    connect(m_titles, &QListWidget::currentRowChanged, m_views, &QStackedWidget::setCurrentIndex);
    connect(m_views, &QStackedWidget::currentChanged, runs, &RunsView::showRuns);

    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(2, 0, 0, 0);
    layout->setSpacing(0);
    layout->addWidget(m_titles);
    layout->addWidget(m_views, 1);
    setFocusProxy(m_titles);
}

Pane makeTimingPane(const Workbench& workbench)
{
    auto* pane = new TimingPane(workbench);
    return {"timing", TimingPane::tr("Timing"), Pane::Area::Bottom, pane,
            [runs = QPointer(pane->findChild<RunsView*>())] {
                if (runs)
                    runs->showRuns();
            }};
}

} // namespace kernlathe::ui
