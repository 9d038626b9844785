#include "ui/panes/timing/TimingPane.h"

#include "ui/panes/timing/BenchmarkView.h"
#include "ui/panes/timing/ComparisonView.h"
#include "ui/panes/timing/RunsView.h"
#include "ui/panes/timing/TuningView.h"

#include <QHBoxLayout>
#include <QListWidget>
#include <QStackedWidget>

namespace kernlathe::ui {

TimingPane::TimingPane(QWidget* parent)
    : QWidget(parent), runs(new RunsView(this)), benchmark(new BenchmarkView(this)), tuning(new TuningView(this)),
      devices(new ComparisonView(this)), m_titles(new QListWidget(this))
{
    // The pane is low and wide, so tabs would cost too much of it.
    m_titles->setObjectName("timingViews");
    m_titles->setAccessibleName(tr("View"));
    m_titles->addItems({tr("Runs"), tr("Benchmark"), tr("Tuning"), tr("Devices")});
    m_titles->setFixedWidth(m_titles->sizeHintForColumn(0) + 16);
    m_titles->setCurrentRow(0);
    auto* views = new QStackedWidget(this);
    for (QWidget* view : QList<QWidget*>{runs, benchmark, tuning, devices})
        views->addWidget(view);
    connect(m_titles, &QListWidget::currentRowChanged, views, &QStackedWidget::setCurrentIndex);
    connect(views, &QStackedWidget::currentChanged, runs, &RunsView::showRuns);
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(2, 0, 0, 0);
    layout->setSpacing(0);
    layout->addWidget(m_titles);
    layout->addWidget(views, 1);
    setFocusProxy(m_titles);
}

void TimingPane::showView(const QWidget* view)
{
    m_titles->setCurrentRow(findChild<QStackedWidget*>()->indexOf(view));
}

} // namespace kernlathe::ui
