// What the window does with the engine's results.

#include "core/base/Text.h"
#include "core/project/edit/Editing.h"
#include "ui/MainWindow.h"
#include "ui/editor/EditorTabs.h"
#include "ui/panes/arguments/ArgumentsPane.h"
#include "ui/panes/device/DevicePane.h"
#include "ui/panes/memory/MemoryPane.h"
#include "ui/panes/preview/PreviewPane.h"
#include "ui/panes/problems/ProblemsPane.h"
#include "ui/panes/timing/BenchmarkView.h"
#include "ui/panes/timing/ComparisonView.h"
#include "ui/panes/timing/RunsView.h"
#include "ui/panes/timing/TimingPane.h"
#include "ui/panes/timing/TuningView.h"
#include "ui/panes/workarounds/WorkaroundsPane.h"
#include "ui/widgets/Text.h"
#include "ui/widgets/TextPane.h"

#include <QDockWidget>

namespace kernlathe::ui {
namespace {

/// The names of the data in the order in which steps are last given it.
std::vector<std::string> orderOfUse(const Project& project)
{
    std::vector<std::string> order;
    for (const Path& step : kernelSteps(project.root)) {
        for (const Value& argument : project.root.find(step)->membersOf(key::args)) {
            std::erase(order, argument.text);
            order.push_back(argument.text);
        }
    }
    return order;
}

void showCount(const QWidget& pane, const QString& title, qsizetype count)
{
    Panes::dockOf(pane).setWindowTitle(count == 0 ? title : MainWindow::tr("%1 (%2)").arg(title).arg(count));
}

} // namespace

void MainWindow::showResult(const Engine::Result& result)
{
    const Report& report = result.report;
    m_sinceAnswer = {};
    const bool isOfThisProject = m_document.isSameProject(result.from);
    if (isOfThisProject && report.status == Status::Cancelled) {
        m_status->setText(tr("Stopped."));
        if (result.task == Engine::Task::Tune)
            m_panes.timing->tuning->showTuning(result.tuning, tr("Stopped. Later runs are as they were."));
        else if (result.task == Engine::Task::Run)
            m_panes.preview->setStale(true);
    } else if (isOfThisProject) {
        if (result.adapted)
            m_document.adopt(result.from, *result.adapted, result.outline.inference);
        const std::shared_ptr<const Program>& program = result.outline.program;
        // While the source is broken, the forms and the inputs stay as they were, if there are any.
        if (program && (!hasErrors(program->diagnostics) || !m_panes.arguments->hasProgram())) {
            Outline outline = result.outline;
            outline.report = {report.status, report.diagnostics};
            m_panes.arguments->showOutline(outline, device());
            m_panes.memory->showOutline(outline, device());
            if (!report.inputs.empty() && (result.task != Engine::Task::Run || !report.finished()))
                m_panes.preview->showInputs(report.inputs);
        }
        if (m_sources)
            m_sources->unsaved.clear();
        if (program && program->sources != m_sources) {
            m_sources = program->sources;
            readSources();
        }
        // Underlines for an older text would be in the wrong places.
        if (result.from.project.unsaved == m_panes.editors->unsaved()) {
            m_problemsAreOf = result.from.project.unsaved;
            showProblems(report.diagnostics);
        }
        m_panes.workarounds->showDiagnosis(result.diagnosis);
        if (result.task != Engine::Task::Outline)
            showOutcome(result);
    }
    m_showsFailure = m_showsFailure && (m_engine.isBusy() || m_waitsForDevices);
    updateState();
}

void MainWindow::showOutcome(const Engine::Result& result)
{
    const Report& report = result.report;
    if (result.task == Engine::Task::Examine) {
        m_status->setText(
            tr("Probed: %1.")
                .arg(toQt(joined({result.diagnosis.findings.probed.begin(), result.diagnosis.findings.probed.end()}))));
        return;
    }
    const bool isOfOneRun = result.task == Engine::Task::Build || result.task == Engine::Task::Run ||
                            result.task == Engine::Task::Benchmark;
    if (report.rebuilt || !report.buildLog.empty() || (m_showsFailure && isOfOneRun))
        m_panes.buildLog->showReport(report);
    if (isOfOneRun)
        m_panes.device->showReport(report, result.task == Engine::Task::Build);
    if (isOfOneRun && !report.device.empty()) {
        m_panes.workarounds->showReport(report);
        showCount(*m_panes.workarounds, tr("Workarounds"), std::ssize(report.workarounds));
    }
    if (result.task == Engine::Task::Run) {
        m_panes.printed->showText(report.printed);
        m_panes.preview->setStale(true);
    }

    QString status = tr("It failed: see Problems.");
    if (result.task == Engine::Task::Run && report.finished())
        status = showRun(report);
    else if (!result.comparison.runs.empty())
        status = showComparison(result.comparison);
    else if (report.finished() && (result.task == Engine::Task::Check || result.task == Engine::Task::CheckAll))
        status = showCheck(result.check);
    else if (report.status == Status::Ok && result.task == Engine::Task::Benchmark)
        status = showBenchmark(result.benchmark);
    else if (report.status == Status::Ok && result.task == Engine::Task::Export)
        status = tr("Exported to %1").arg(toQt(result.from.exported.folder));
    else if (report.status == Status::Ok && result.task == Engine::Task::Tune)
        status = toQt(summaryOf(result.tuning));
    else if (report.status == Status::Ok && result.task == Engine::Task::ForgetTuning)
        status = tr("Later runs on %1 take the project as written.").arg(toQt(report.device));
    else if (report.status == Status::Ok)
        status = tr("Built in %L1 ms for %2").arg(report.timings.buildMs, 0, 'f', 0).arg(toQt(report.device));
    m_status->setText(status);
    if (result.task == Engine::Task::Tune || result.task == Engine::Task::ForgetTuning)
        m_panes.timing->tuning->showTuning(result.tuning, status);
    if (hasErrors(report.diagnostics) && m_showsFailure && !result.comparison.reference)
        Panes::bringForward(*m_panes.problems);
}

QString MainWindow::showRun(const Report& report)
{
    const Timings& ms = report.timings;
    m_panes.preview->showRun(report, orderOfUse(m_document.project()));
    m_panes.timing->runs->addRun(report);
    QString status = tr("Ran in %L1 ms on %5: upload %L2 ms, kernel %L3 ms (%6), download %L4 ms")
                         .arg(ms.totalMs, 0, 'f', 2)
                         .arg(ms.uploadMs, 0, 'f', 2)
                         .arg(ms.kernelMs, 0, 'f', 2)
                         .arg(ms.downloadMs, 0, 'f', 2)
                         .arg(toQt(report.device), m_panes.timing->runs->bandwidthOf(report));
    if (!report.tuned.isEmpty())
        status = tr("%1. Tuned: %2").arg(status, toQt(toString(report.tuned)));
    if (report.status == Status::Mismatch)
        return tr("Not as expected: see Problems. %1").arg(status);
    QStringList checked;
    for (const auto& [name, array] : report.expected)
        checked << toQt(name);
    return checked.isEmpty() ? status : tr("As expected: %1. %2").arg(checked.join(", "), status);
}

QString MainWindow::showBenchmark(const BenchmarkResult& result)
{
    m_panes.timing->benchmark->showResult(result);
    if (result.rates)
        m_panes.timing->runs->setPeak(result.report.device, result.rates->peak);
    m_panes.timing->runs->addRun(result.report);
    return tr("Host to host in %L1 ms on %3. Kernels alone: %L2 ms, %4")
        .arg(result.total.median, 0, 'f', 2)
        .arg(result.onDevice.median, 0, 'f', 3)
        .arg(toQt(result.report.device), toQt(bandwidthText(result)));
}

QString MainWindow::showCheck(const CheckResult& check)
{
    if (!check.gaps.empty()) {
        Diagnostics all = m_panes.problems->diagnostics();
        for (const Gap& gap : check.gaps)
            all.push_back({gap.place, gap.endsCheck() ? Severity::Warning : Severity::Note, gap.sentence});
        if (check.isPartial)
            all.back().message += tr(" Shift+F9 checks all, which can take long.").toStdString();
        showProblems(all);
        Panes::bringForward(*m_panes.problems);
    }
    return toQt(summaryOf(check));
}

QString MainWindow::showComparison(const CompareResult& comparison)
{
    // The preview offers other devices' results beside those of the last.
    for (const bool isReference : {false, true}) {
        for (size_t i = 0; i < comparison.runs.size(); ++i) {
            if (comparison.runs[i].report.finished() && (i == comparison.reference) == isReference)
                m_panes.preview->showRun(comparison.runs[i].report, orderOfUse(m_document.project()));
        }
    }
    m_panes.timing->devices->showResult(comparison);
    switch (comparison.report.status) {
    case Status::Ok: return tr("The %1 devices agree.").arg(comparison.runs.size());
    case Status::Mismatch: return tr("The results differ: F8 steps to the next difference.");
    default: return tr("Not all devices ran it: see Problems.");
    }
}

void MainWindow::clearResults()
{
    m_panes.preview->clear();
    m_panes.buildLog->showNothing();
    m_panes.printed->clear();
    m_panes.timing->benchmark->clear();
    m_panes.timing->tuning->clear();
    m_panes.timing->devices->showResult({});
    m_panes.device->showDevice(device());
    m_panes.workarounds->showReport({});
    showCount(*m_panes.workarounds, tr("Workarounds"), 0);
    showProblems({});
    m_status->clear();
}

void MainWindow::showProblems(Diagnostics diagnostics)
{
    for (const Diagnostic& each : m_deviceList.value_or(DeviceList{}).failures) {
        if (std::ranges::count(diagnostics, each.message, &Diagnostic::message) == 0)
            diagnostics.push_back(each);
    }
    m_panes.problems->setDiagnostics(diagnostics);
    m_panes.editors->showDiagnostics(diagnostics);
    showCount(*m_panes.problems, tr("Problems"), std::ranges::count_if(diagnostics, [](const Diagnostic& each) {
        return each.severity != Severity::Note;
    }));
}

} // namespace kernlathe::ui
