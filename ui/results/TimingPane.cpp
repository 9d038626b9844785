#include "ui/results/TimingPane.h"

#include "ui/Text.h"

#include <QHeaderView>

namespace kernlathe::ui {

TimingPane::TimingPane(QWidget* parent) : QTreeWidget(parent)
{
    setAccessibleName(tr("Timing"));
    setHeaderLabels({tr("Run"), tr("Build, ms"), tr("Upload, ms"), tr("Kernel, ms"), tr("Download, ms"),
                     tr("Total, ms"), tr("Bytes up"), tr("Bytes down"), tr("Newly pinned"), tr("Memory"),
                     tr("Device")});
    setRootIsDecorated(false);
    header()->setSectionResizeMode(QHeaderView::ResizeToContents);
}

void TimingPane::addRun(const Report& report)
{
    const QLocale locale;
    const Timings& ms = report.timings;
    QStringList texts{QString::number(++m_runs), locale.toString(ms.buildMs, 'f', 0)};
    for (const double time : {ms.uploadMs, ms.kernelMs, ms.downloadMs, ms.totalMs})
        texts << locale.toString(time, 'f', 3);
    for (const qulonglong bytes : {report.bytesUploaded, report.bytesDownloaded, report.bytesPinned})
        texts << locale.toString(bytes);
    const auto numbers = static_cast<int>(texts.size());
    QStringList modes;
    for (const Placement& placement : report.placements)
        modes << toQt(memoryModeNames.at(static_cast<size_t>(placement.mode)));
    modes.removeDuplicates();

    auto* row = new QTreeWidgetItem(texts << modes.join(", ") << toQt(report.device));
    for (int column = 0; column < numbers; ++column)
        row->setTextAlignment(column, Qt::AlignRight | Qt::AlignVCenter);
    insertTopLevelItem(0, row);
    constexpr int keptRuns = 200;
    delete takeTopLevelItem(keptRuns);
}

} // namespace kernlathe::ui
