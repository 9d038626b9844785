#include "ui/panes/timing/ComparisonView.h"

#include "core/compat/Recovery.h"
#include "ui/widgets/Controls.h"
#include "ui/widgets/Text.h"

#include <QAction>
#include <QHBoxLayout>
#include <QHeaderView>
#include <QMenu>
#include <QTreeWidget>

namespace kernlathe::ui {

ComparisonView::ComparisonView(const Workbench& workbench)
    : m_session(workbench.session),
      m_rows(flatTable(this, "comparison", tr("Devices"),
                       {tr("Device"), tr("Kernel, ms"), tr("Total"), tr("Result"), tr("Where")}))
{
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(2, 0, 2, 0);
    layout->addWidget(m_rows);
    connect(m_rows, &QTreeWidget::currentItemChanged, this, [this](QTreeWidgetItem* row) {
        if (const auto chosen = m_differences.find(m_rows->indexOfTopLevelItem(row)); chosen != m_differences.end())
            Q_EMIT m_session.differenceWanted(chosen->second.data, chosen->second.device);
    });

    m_rows->setContextMenuPolicy(Qt::CustomContextMenu);
    connect(m_rows, &QWidget::customContextMenuRequested, this, &ComparisonView::showMenu);
    connect(&m_session, &Session::cleared, this, [this] { showRows({}); });
    QAction* command = workbench.commands.add(
        {Menu::Run, 230}, "compare", tr("C&ompare Devices"), tr("Ctrl+F9"), [this] { start(); }, m_session.whenOpen());
    command->setIconText(tr("Compare"));
}

void ComparisonView::start()
{
    Task task = taskOf("compare", CompareRequest{}, [this](const CompareResult& result) { return showResult(result); });
    task.replacesPreview = true;
    m_session.scheduler.start(std::move(task));
    Q_EMIT wanted();
}

void ComparisonView::showMenu(QPoint position)
{
    const auto chosen = m_differences.find(m_rows->indexOfTopLevelItem(m_rows->itemAt(position)));
    if (chosen == m_differences.end())
        return;
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    menu->addAction(
            tr("Debug, to Where the Devices Part"), this,
            [this, row = chosen->second] { m_session.debugger.startAtElement(row.data, row.first, row.device); })
        ->setObjectName("debugComparison");
    menu->popup(m_rows->viewport()->mapToGlobal(position));
}

QString ComparisonView::showResult(const CompareResult& comparison)
{
    if (comparison.runs.empty() || comparison.report.status == Status::Cancelled)
        return {};
    // The reference comes last, because the preview shows the last outputs and offers the earlier ones beside them.
    for (const bool isReference : {false, true}) {
        for (size_t i = 0; i < comparison.runs.size(); ++i) {
            if (comparison.runs[i].report.finished() && (i == comparison.reference) == isReference)
                Q_EMIT m_session.outputsReady(comparison.runs[i].report);
        }
    }
    showRows(comparison);
    // These rows say more about a difference than the list of problems, which has just come to the front.
    if (comparison.reference && hasErrors(comparison.report.diagnostics))
        Q_EMIT wanted();
    switch (comparison.report.status) {
    case Status::Ok: return tr("The %1 devices agree.").arg(comparison.runs.size());
    case Status::Mismatch:
        return tr("The results differ: F8 steps to the next difference, and a right click debugs it.");
    default: return tr("Not all devices ran it: see Problems.");
    }
}

void ComparisonView::showRows(const CompareResult& comparison)
{
    m_differences.clear();
    m_rows->clear();
    for (size_t i = 0; i < comparison.runs.size(); ++i) {
        const Report& report = comparison.runs[i].report;
        const auto add = [&](const std::string& remark) {
            const auto time = [&](double ms) { return report.finished() ? locale().toString(ms, 'f', 3) : QString(); };
            addFigures(*m_rows,
                       {toQt(report.deviceTitle()), time(report.timings.kernelMs), time(report.timings.totalMs),
                        toQt(verdictOf(comparison, i)), toQt(remark).simplified()},
                       1, 3)
                ->setToolTip(4, plainTip(toQt(remark)));
        };
        if (comparison.runs[i].differences.empty() && !comparison.runs[i].parting)
            add(report.status == Status::Ok ? "" : symptomOf(report));
        if (const std::optional<PartingLaunch>& parting = comparison.runs[i].parting)
            add(toString(*parting));
        for (const OutputDifference& difference : comparison.runs[i].differences) {
            m_differences[m_rows->topLevelItemCount()] = {difference.data, report.deviceTitle(),
                                                          difference.exact.first};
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
