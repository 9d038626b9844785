// The Output pane: what the kernels print, beside Kernlathe's own log.

#include "core/base/Log.h"
#include "ui/panes/Pane.h"
#include "ui/widgets/Text.h"
#include "ui/widgets/TextPane.h"

#include <QSplitter>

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

/// The application's log, from whichever thread writes it.
class LogView final : public TextPane {
public:
    LogView() : TextPane(tr("Kernlathe's own log appears here.")), m_sink(std::make_shared<PaneSink>(*this))
    {
        setMaximumBlockCount(500);
        m_sink->set_pattern("%H:%M:%S.%e %-7l %v");
        addLogSink(m_sink);
    }

    ~LogView() override { removeLogSink(m_sink); }

private:
    spdlog::sink_ptr m_sink;
};

} // namespace

Pane makeOutputPane(const Workbench& workbench)
{
    auto* printed = new TextPane(TextPane::tr("What kernels print appears here."));
    printed->setObjectName("printed");
    QObject::connect(&workbench.session, &Session::cleared, printed, &TextPane::clear);
    QObject::connect(&workbench.session.scheduler, &Scheduler::taskEnded, printed,
                     [printed](const Task& task, const Report& report) {
                         if (task.isRun || !report.printed.empty())
                             printed->showText(report.printed);
                     });
    auto* halves = new QSplitter;
    halves->addWidget(printed);
    halves->addWidget(new LogView);
    halves->setFocusProxy(printed);
    return {"output", TextPane::tr("Output"), Pane::Area::Bottom, halves};
}

} // namespace kernlathe::ui
