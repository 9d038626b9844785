#include "ui/panes/timing/RunsView.h"

#include "core/base/FileWriter.h"
#include "core/base/Text.h"
#include "ui/panes/Timeline.h"
#include "ui/widgets/Controls.h"
#include "ui/widgets/Text.h"

#include <QHeaderView>
#include <QSplitter>
#include <QTreeWidget>

namespace kernlathe::ui {
namespace {

QStringList textsOf(const RunRecord& record, const RunRecord* baseline, const QString& bandwidth)
{
    const QLocale locale;
    const Report& report = record.report;
    const Timings& ms = report.timings;
    QString change;
    if (baseline && baseline->report.timings.kernelMs > 0)
        change = baseline == &record
                     ? RunsView::tr("baseline")
                     : RunsView::tr("%L1×").arg(ms.kernelMs / baseline->report.timings.kernelMs, 0, 'f', 2);
    QStringList texts{QString::number(record.number), locale.toString(ms.kernelMs, 'f', 3), change, bandwidth};
    for (const double time : {ms.uploadMs, ms.downloadMs, ms.totalMs})
        texts << locale.toString(time, 'f', 3);
    texts << locale.toString(ms.buildMs, 'f', 0) << locale.toString(ms.firstLaunchMs, 'f', 0);
    texts << (report.host.empty() ? QString() : locale.toString(report.network.ms, 'f', 3));
    for (const qulonglong bytes : {report.bytesUploaded, report.bytesDownloaded, report.bytesPinned})
        texts << locale.toString(bytes);
    QStringList modes;
    for (const Placement& placement : report.placements)
        modes << toQt(memoryModeNames.at(static_cast<size_t>(placement.mode)));
    modes.removeDuplicates();
    return texts << modes.join(", ") << toQt(report.deviceTitle()) << toQt(record.project)
                 << toQt(joined(kernelsOf(report))) << toQt(report.tuned.isEmpty() ? "" : toString(report.tuned));
}

} // namespace

RunsView::RunsView(const Workbench& workbench)
    : m_session(workbench.session), m_dialogs(workbench.dialogs),
      m_runs(flatTable(this, "runs", tr("Runs"),
                       {tr("Run"), tr("Kernel, ms"), tr("To baseline"), tr("Bandwidth"), tr("Upload"), tr("Download"),
                        tr("Total"), tr("Build"), tr("First launch"), tr("Network"), tr("Bytes up"), tr("Bytes down"),
                        tr("Newly pinned"), tr("Memory"), tr("Device"), tr("Project"), tr("Kernels"), tr("Tuned")})),
      m_timeline(new Timeline(this)), m_summary(plainLabel(this, "spread")),
      m_verdict(plainLabel(this, "baselineVerdict")),
      m_buttons{toolButton(this, "pinBaseline", tr("Pin as Baseline"), [this] { pinBaseline(); }),
                toolButton(this, "againstBaseline", tr("Time Against Baseline"), [this] { timeAgainstBaseline(); }),
                toolButton(this, "timingCsv", tr("CSV…"), [this] { exportCsv(); }),
                toolButton(this, "timingTrace", tr("Trace…"), [this] { exportTrace(); })}
{
    // Project and Kernels come right after the run's number.
    for (const int place : {1, 2})
        m_runs->header()->moveSection(m_runs->columnCount() - 4 + place, place);
    m_summary->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
    m_summary->setMinimumWidth(1);
    auto* halves = new QSplitter(this);
    halves->addWidget(m_runs);
    halves->addWidget(m_timeline);
    halves->setSizes({2000, 1000});
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(2, 0, 2, 0);
    layout->setSpacing(2);
    layout->addWidget(halves, 1);
    layout->addWidget(m_verdict);
    layout->addWidget(sideBySide(this, {m_summary, m_buttons[0], m_buttons[1], m_buttons[2], m_buttons[3]}));
    m_verdict->hide();
    connect(m_runs, &QTreeWidget::currentItemChanged, this, &RunsView::showChosen);
    showChosen();

    m_showSoon.setSingleShot(true);
    m_showSoon.setInterval(1000);
    connect(&m_showSoon, &QTimer::timeout, this, &RunsView::showRuns);
    connect(&m_session, &Session::runTimed, this, &RunsView::addRun);
    connect(&m_session, &Session::edited, m_verdict, &QWidget::hide);
    workbench.commands.add(
        {Menu::Run, 112}, "timeAgainstBaseline", tr("Time &Against Baseline"), tr("Ctrl+Shift+A"),
        [this] { timeAgainstBaseline(); }, [this] { return m_session.isOpen() && m_history.baseline != 0; });
    const auto hasRuns = [this] { return !m_history.records().empty(); };
    workbench.commands.add(
        {Menu::File, 170}, "exportCsv", tr("Export Timings as CS&V…"), {}, [this] { exportCsv(); }, hasRuns);
    workbench.commands.add(
        {Menu::File, 180}, "exportTrace", tr("Export Chrome &Trace…"), {}, [this] { exportTrace(); }, hasRuns);
}

void RunsView::addRun(const Report& report)
{
    const Project& project = m_session.document.project();
    m_history.add(report, (project.path.empty() ? tr("Untitled") : nameOfFile(project.path)).toStdString());
    const Project* ran = m_session.scheduler.projectOfResult();
    m_versions[m_history.records().front().number] = {
        .other = ran ? *ran : project, .otherSource = report.writtenSource, .otherChoice = report.tuned};
    if (m_versions.size() > m_history.records().size())
        m_versions.erase(
            std::ranges::find_if(m_versions, [this](const auto& entry) { return entry.first != m_history.baseline; }));
    // A pane that is behind another is still visible to Qt, but has nowhere to paint.
    if (visibleRegion().isEmpty())
        return;
    if (!m_session.player.isPlaying())
        showRuns();
    else if (!m_showSoon.isActive())
        m_showSoon.start();
}

const RunRecord* RunsView::chosen() const
{
    const std::vector<RunRecord>& records = m_history.records();
    const auto index = static_cast<size_t>(std::max(m_runs->indexOfTopLevelItem(m_runs->currentItem()), 0));
    return index < records.size() ? &records[index] : nullptr;
}

void RunsView::pinBaseline()
{
    m_history.baseline = chosen()->number == m_history.baseline ? 0 : chosen()->number;
    m_verdict->hide();
    showRuns();
    Q_EMIT m_session.stateChanged();
}

void RunsView::timeAgainstBaseline()
{
    const std::string other = tr("run %1").arg(m_history.baseline).toStdString();
    m_session.scheduler.start(
        taskOf("against", m_versions.at(m_history.baseline), [this, other](const AgainstResult& result) {
            if (result.report.status != Status::Ok)
                return QString();
            const QString kernels = tr("Kernels: %1").arg(toQt(verdictText(result.kernels, other)));
            m_verdict->setText(kernels + '\n' + tr("Host to host: %1").arg(toQt(verdictText(result.total, other))));
            m_verdict->show();
            return kernels;
        }));
    Q_EMIT wanted();
}

void RunsView::showRuns()
{
    constexpr int numberColumns = 12;
    const std::vector<RunRecord>& records = m_history.records();
    const auto baseline = std::ranges::find(records, m_history.baseline, &RunRecord::number);
    m_runs->clear();
    for (const RunRecord& record : records)
        addFigures(
            *m_runs,
            textsOf(record, baseline == records.end() ? nullptr : &*baseline, m_session.bandwidthOf(record.report)), 0,
            numberColumns);
    m_runs->header()->resizeSections(QHeaderView::ResizeToContents);
    showChosen();
}

void RunsView::showChosen()
{
    const RunRecord* record = chosen();
    for (QToolButton* button : m_buttons)
        button->setEnabled(record != nullptr);
    m_buttons[1]->setEnabled(m_history.baseline != 0);
    if (!record)
        return;
    m_timeline->setSpans(record->report.spans, record->report.timings.totalMs);
    const Spread kernel = m_history.spreadOf(*record, &Timings::kernelMs);
    const Spread total = m_history.spreadOf(*record, &Timings::totalMs);
    const auto textOf = [](const Spread& spread) {
        return tr("%L1 ms (%L2 to %L3)")
            .arg(spread.median, 0, 'f', 3)
            .arg(spread.least, 0, 'f', 3)
            .arg(spread.greatest, 0, 'f', 3);
    };
    if (kernel.count == 1) {
        m_summary->setText(tr("One steady run: kernel %L1 ms, total %L2 ms")
                               .arg(kernel.median, 0, 'f', 3)
                               .arg(total.median, 0, 'f', 3));
        return;
    }
    m_summary->setText(
        kernel.count == 0
            ? tr("Run again for the steady state, with nothing to build or pin.")
            : tr("Median of %1 steady runs: kernel %2, total %3").arg(kernel.count).arg(textOf(kernel), textOf(total)));
}

void RunsView::exportCsv()
{
    save(tr("Export Timings"), "timings.csv", tr("CSV (*.csv)"), m_history.asCsv());
}

void RunsView::exportTrace()
{
    save(tr("Export Trace"), "trace.json", tr("Chrome traces (*.json)"),
         chromeTraceOf(chosen() ? chosen()->report : Report{}));
}

void RunsView::save(const QString& title, const QString& name, const QString& filter, std::string text)
{
    m_session.disk.run([this, title, name, filter, text = std::move(text)] {
        const std::string path = m_dialogs.askWhereToSave(title, name, filter);
        if (path.empty())
            return;
        m_dialogs.checkOutputs({path});
        m_session.disk.waitFor([&] { writeFile(path, text); });
        m_session.setStatus(tr("Saved %1").arg(toQt(path)));
    });
}

} // namespace kernlathe::ui
