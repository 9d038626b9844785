#include "ui/widgets/TextPane.h"

#include "core/base/Log.h"
#include "ui/widgets/Text.h"

#include <QFileInfo>
#include <QFontDatabase>
#include <QTextBlock>

#include <spdlog/sinks/base_sink.h>

#include <mutex>

namespace kernlathe::ui {
namespace {

class PaneSink final : public spdlog::sinks::base_sink<std::mutex> {
public:
    explicit PaneSink(QPlainTextEdit& pane) : m_pane(pane) {}

protected:
    void sink_it_(const spdlog::details::log_msg& message) override
    {
        spdlog::memory_buf_t line;
        formatter_->format(message, line);
        const auto append = [pane = &m_pane, text = toQt({line.data(), line.size()}).trimmed()] {
            pane->appendPlainText(text);
        };
        QMetaObject::invokeMethod(&m_pane, append, Qt::QueuedConnection);
    }

    void flush_() override {}

private:
    QPlainTextEdit& m_pane;
};

} // namespace

TextPane::TextPane(const QString& placeholder, QWidget* parent) : QPlainTextEdit(parent)
{
    setReadOnly(true);
    setAccessibleName(placeholder);
    setTabChangesFocus(true);
    setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::TextSelectableByKeyboard);
    setPlaceholderText(placeholder);
    setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
}

void TextPane::showText(std::string_view text)
{
    constexpr size_t longest = 64 * size_t{1024};
    const QString more = text.size() > longest ? tr("\n… and %L1 bytes more.").arg(text.size() - longest) : QString();
    setPlainText(toQt(text.substr(0, longest)) + more);
}

BuildLogPane::BuildLogPane(QWidget* parent) : TextPane(tr("The driver's build log appears here."), parent) {}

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

void BuildLogPane::showNothing()
{
    clear();
    m_places.clear();
}

void BuildLogPane::mouseReleaseEvent(QMouseEvent* event)
{
    TextPane::mouseReleaseEvent(event);
    const auto found = m_places.find(cursorForPosition(event->pos()).blockNumber());
    if (found != m_places.end() && !textCursor().hasSelection())
        Q_EMIT placeChosen(found->second);
}

LogPane::LogPane(QWidget* parent)
    : TextPane(tr("Kernlathe's own log appears here."), parent), m_sink(std::make_shared<PaneSink>(*this))
{
    setMaximumBlockCount(500);
    m_sink->set_pattern("%H:%M:%S.%e %-7l %v");
    addLogSink(m_sink);
}

LogPane::~LogPane()
{
    removeLogSink(m_sink);
}

} // namespace kernlathe::ui
