#include "ui/panes/buildlog/BuildLogPane.h"

#include "ui/widgets/Text.h"

#include <QFileInfo>
#include <QTextBlock>

namespace kernlathe::ui {

BuildLogPane::BuildLogPane(const Workbench& workbench)
    : TextPane(tr("The driver's build log appears here.")), m_session(workbench.session)
{
    connect(&m_session.scheduler, &Scheduler::taskEnded, this,
            [this](const Task& task, const Report& report, bool isByHand) {
                if (report.rebuilt || !report.buildLog.empty() || (isByHand && task.isOneBuild))
                    showReport(report);
            });
    connect(&m_session, &Session::cleared, this, [this] {
        clear();
        m_places.clear();
    });
}

void BuildLogPane::showReport(const Report& report)
{
    const std::string log = report.buildLog.empty() ? tr("The driver's log is empty.").toStdString() : report.buildLog;
    showText(tr("Options: %1").arg(toQt(report.buildOptions)).toStdString() + "\n" + log);
    m_places.clear();
    QTextCharFormat link;
    link.setForeground(palette().link());
    link.setFontUnderline(true);
    for (const Diagnostic& each : report.diagnostics) {
        const QTextBlock block = document()->findBlockByNumber(each.logLine);
        if (each.logLine == 0 || each.place.line == 0 || !block.isValid())
            continue;
        // The log's own numbers are those of the joined text.
        m_places[each.logLine] = each.place;
        QTextCursor cursor(block);
        cursor.insertText(
            QFileInfo(toQt(each.place.file)).fileName().simplified() + ":" + QString::number(each.place.line), link);
        cursor.insertText("  ", QTextCharFormat());
    }
}

void BuildLogPane::mouseReleaseEvent(QMouseEvent* event)
{
    TextPane::mouseReleaseEvent(event);
    const auto found = m_places.find(cursorForPosition(event->pos()).blockNumber());
    if (found != m_places.end() && !textCursor().hasSelection())
        m_session.jumpTo(found->second);
}

Pane makeBuildLogPane(const Workbench& workbench)
{
    return {"buildLog", BuildLogPane::tr("Build log"), Pane::Area::Bottom, new BuildLogPane(workbench)};
}

} // namespace kernlathe::ui
