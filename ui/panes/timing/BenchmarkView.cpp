#include "ui/panes/timing/BenchmarkView.h"

#include "ui/widgets/Controls.h"
#include "ui/widgets/Text.h"

#include <QHBoxLayout>
#include <QHeaderView>
#include <QTreeWidget>

namespace kernlathe::ui {

BenchmarkView::BenchmarkView(const Workbench& workbench)
    : m_session(workbench.session),
      m_times(flatTable(this, "benchmarkTimes", tr("Times"),
                        {tr("What"), tr("Median, ms"), tr("Least"), tr("Greatest"), tr("Runs"), tr("Rate")})),
      m_transfers(flatTable(this, "transferRates", tr("Transfer rates"), {tr("Memory"), tr("Up"), tr("Down")})),
      m_summary(plainLabel(this, "bandwidth"))
{
    m_summary->setWordWrap(true);
    m_summary->setAlignment(Qt::AlignTop);
    m_summary->setTextInteractionFlags(Qt::TextSelectableByMouse);
    m_summary->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    m_times->header()->setStretchLastSection(false);
    m_transfers->header()->setStretchLastSection(false);
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(2, 0, 2, 0);
    layout->addWidget(m_times, 5);
    layout->addWidget(m_summary, 3);
    layout->addWidget(m_transfers, 3);
    clear();

    connect(&m_session, &Session::cleared, this, &BenchmarkView::clear);
    workbench.commands.add(
        {Menu::Run, 110}, "benchmark", tr("Bench&mark"), tr("Ctrl+F5"), [this] { start(); }, m_session.whenOpen());
}

void BenchmarkView::start()
{
    Task task = taskOf("benchmark", BenchmarkRequest{}, [this](const BenchmarkResult& result) {
        return result.report.status == Status::Ok ? showResult(result) : QString();
    });
    task.isOneBuild = true;
    m_session.scheduler.start(std::move(task));
    Q_EMIT wanted();
}

void BenchmarkView::clear()
{
    m_times->clear();
    m_transfers->clear();
    m_summary->setText(tr("Benchmark (Ctrl+F5) times the project from host to host and on the device, and measures "
                          "the device's peak and its transfers."));
    m_summary->setToolTip({});
}

QString BenchmarkView::showResult(const BenchmarkResult& result)
{
    const Report& report = result.report;
    QStringList lines{tr("Kernels: %1").arg(toQt(bandwidthText(result))),
                      tr("Build %L1 ms, first launches %L2 ms, on %3.")
                          .arg(report.timings.buildMs, 0, 'f', 0)
                          .arg(report.timings.firstLaunchMs, 0, 'f', 0)
                          .arg(toQt(report.deviceTitle()))};
    if (!report.tuned.isEmpty())
        lines << tr("Tuned: %1").arg(toQt(toString(report.tuned)));
    m_summary->setText(lines.join('\n'));
    m_summary->setToolTip(plainTip(m_summary->text()));
    showTimes(result);
    showTransfers(result.rates.value_or(DeviceRates{}));

    if (result.rates)
        m_session.setPeakBandwidth(report.deviceTitle(), result.rates->peak);
    Q_EMIT m_session.runTimed(report);
    return tr("Host to host in %L1 ms on %3. Kernels alone: %L2 ms, %4")
        .arg(result.total.median, 0, 'f', 2)
        .arg(result.onDevice.median, 0, 'f', 3)
        .arg(toQt(report.deviceTitle()), toQt(bandwidthText(result)));
}

void BenchmarkView::showTimes(const BenchmarkResult& result)
{
    m_times->clear();
    const auto add = [&](const QString& name, const Spread& ms, uint64_t bytes) {
        QStringList texts{name};
        for (const double time : {ms.median, ms.least, ms.greatest})
            texts << locale().toString(time, 'f', 4);
        texts << QString::number(ms.count) << (bytes == 0 ? "" : toQt(rateText(perSecond(bytes, ms.median))));
        addFigures(*m_times, texts, 1, 6);
    };
    const auto addTransfer = [&](const QString& name, const Spread& ms, uint64_t bytes) {
        if (bytes != 0)
            add(name, ms, bytes);
        else
            addFigures(*m_times, {name, result.isZeroCopy() ? tr("zero-copy") : tr("none")}, 1, 2);
    };
    add(tr("Kernels, on the device"), result.onDevice, result.kernelBytes);
    add(tr("Host to host"), result.total, 0);
    addTransfer(tr("    upload"), result.upload, result.report.bytesUploaded);
    add(tr("    kernels"), result.kernel, 0);
    addTransfer(tr("    download"), result.download, result.report.bytesDownloaded);
    m_times->header()->resizeSections(QHeaderView::ResizeToContents);
}

void BenchmarkView::showTransfers(const DeviceRates& rates)
{
    m_transfers->clear();
    for (const TransferRate& rate : rates.transfers) {
        if (rate.upload && rate.download)
            addFigures(*m_transfers,
                       {toQt(routeText(rate)), toQt(rateText(*rate.upload)), toQt(rateText(*rate.download))}, 1, 3);
        else
            addFigures(*m_transfers, {toQt(routeText(rate)), tr("no transfer")}, 1, 2);
    }
    m_transfers->header()->resizeSections(QHeaderView::ResizeToContents);
}

} // namespace kernlathe::ui
