#include "ui/panes/timing/ComparisonView.h"

#include "core/compat/Recovery.h"
#include "ui/widgets/Controls.h"
#include "ui/widgets/Text.h"

#include <QHBoxLayout>
#include <QHeaderView>
#include <QTreeWidget>

namespace kernlathe::ui {

ComparisonView::ComparisonView(QWidget* parent)
    : QWidget(parent), m_rows(flatTable(this, "comparison", tr("Devices"),
                                        {tr("Device"), tr("Kernel, ms"), tr("Total"), tr("Result"), tr("Where")}))
{
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(2, 0, 2, 0);
    layout->addWidget(m_rows);
    connect(m_rows, &QTreeWidget::currentItemChanged, this, [this](QTreeWidgetItem* row) {
        if (const auto chosen = m_differences.find(m_rows->indexOfTopLevelItem(row)); chosen != m_differences.end())
            Q_EMIT differenceChosen(chosen->second.first, chosen->second.second);
    });
}

void ComparisonView::showResult(const CompareResult& comparison)
{
    m_differences.clear();
    m_rows->clear();
    for (size_t i = 0; i < comparison.runs.size(); ++i) {
        const Report& report = comparison.runs[i].report;
        const auto add = [&](const std::string& remark) {
            const auto time = [&](double ms) { return report.finished() ? locale().toString(ms, 'f', 3) : QString(); };
            addFigures(*m_rows,
                       {toQt(report.device), time(report.timings.kernelMs), time(report.timings.totalMs),
                        toQt(verdictOf(comparison, i)), toQt(remark).simplified()},
                       1, 3)
                ->setToolTip(4, plainTip(toQt(remark)));
        };
        if (comparison.runs[i].differences.empty())
            add(report.status == Status::Ok ? "" : symptomOf(report));
        for (const OutputDifference& difference : comparison.runs[i].differences) {
            m_differences[m_rows->topLevelItemCount()] = {difference.data, report.device};
            add(toString(
                difference,
                comparison.runs.at(comparison.reference.value_or(0)).report.outputs.at(difference.data).shape));
        }
    }
    m_rows->header()->resizeSections(QHeaderView::ResizeToContents);
    if (!m_differences.empty())
        m_rows->setCurrentItem(m_rows->topLevelItem(m_differences.begin()->first));
}

} // namespace kernlathe::ui
