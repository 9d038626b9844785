#include "ui/panes/preview/RunNotice.h"

#include "ui/session/BasicTasks.h"
#include "ui/widgets/Controls.h"
#include "ui/widgets/Text.h"

#include <QEvent>
#include <QPainter>
#include <QPushButton>

namespace kernlathe::ui {

RunNotice::RunNotice(Session& session, QWidget& views)
    : QWidget(&views), m_session(session), m_card(new QWidget(&views)), m_text(plainLabel(m_card, "notice")),
      m_button(new QPushButton(m_card))
{
    setAttribute(Qt::WA_TransparentForMouseEvents);
    views.installEventFilter(this);
    m_card->setAutoFillBackground(true);
    m_text->setWordWrap(true);
    m_button->setObjectName("noticeButton");
    auto* layout = new QHBoxLayout(m_card);
    layout->addWidget(m_text, 1);
    layout->addWidget(m_button);
    connect(m_button, &QPushButton::clicked, this, [this] {
        if (!m_work.isEmpty())
            m_session.scheduler.stop();
        else if (!m_failure.isEmpty() && m_offersCheck)
            Q_EMIT m_session.checkWanted();
        else if (!m_failure.isEmpty())
            Q_EMIT m_session.problems.wanted();
        else
            m_session.scheduler.run();
    });

    const Scheduler* scheduler = &session.scheduler;
    connect(scheduler, &Scheduler::working, this, [this](const QString& sentence) {
        m_work = sentence;
        refresh();
    });
    connect(scheduler, &Scheduler::taskEnded, this, [this](const Task& task, const Report& report) {
        m_work.clear();
        if (task.isRun)
            m_failure = report.finished() ? QString() : failureOf(report);
        // A kernel that crashes or overruns its data is what a check explains.
        m_offersCheck = task.isRun && (report.status == Status::Crashed || report.status == Status::DeviceError) &&
                        report.reached.phase >= Progress::Phase::Running;
    });
    connect(scheduler, &Scheduler::resultsOutdated, this, [this] { m_isStale = true; });
    connect(&session, &Session::outputsReady, this, [this] {
        m_hasResults = true;
        m_isStale = false;
    });
    // Without Live, the failure is that of an earlier project.
    connect(&session, &Session::edited, this, [this] {
        if (!m_session.scheduler.isLiveOn())
            m_failure.clear();
    });
    connect(&session, &Session::cleared, this, [this] {
        m_hasResults = m_isStale = false;
        m_failure.clear();
    });
    connect(&session, &Session::stateChanged, this, &RunNotice::refresh);
    refresh();
}

void RunNotice::refresh()
{
    const bool isBusy = m_session.scheduler.isBusy();
    if (!isBusy)
        m_work.clear();
    QString text;
    QString action = tr("Run (F5)");
    QRgb colour = 0x1f5fb8;
    if (!m_work.isEmpty()) {
        text = m_work;
        action = tr("Stop");
    } else if (!m_failure.isEmpty()) {
        text = m_failure.left(300);
        action = m_offersCheck ? tr("Check (F9)") : tr("Problems");
        colour = 0xb3261e;
    } else if (!m_hasResults && !isBusy) {
        text = tr("This project has not run yet.");
    } else if (m_isStale && !isBusy) {
        text = tr("The results are out of date.");
        colour = 0x8a5a00;
    }
    setVisible(!text.isEmpty() && m_hasResults && m_isStale);
    m_card->setVisible(!text.isEmpty());
    if (text == m_text->text() && action == m_button->text())
        return;
    m_text->setText(text);
    m_button->setText(action);
    QPalette colours;
    colours.setColor(QPalette::Window, QColor(colour));
    colours.setColor(QPalette::WindowText, Qt::white);
    m_card->setPalette(colours);
    place();
}

void RunNotice::place()
{
    const QRect all = parentWidget()->rect();
    setGeometry(all);
    const int cardWidth = std::min(all.width() - 16, 560);
    m_card->setGeometry((all.width() - cardWidth) / 2, 8, cardWidth,
                        std::max(m_card->heightForWidth(cardWidth), m_card->minimumSizeHint().height()));
    raise();
    m_card->raise();
}

bool RunNotice::eventFilter(QObject* /*watched*/, QEvent* event)
{
    if (event->type() == QEvent::Resize)
        place();
    return false;
}

void RunNotice::paintEvent(QPaintEvent* /*event*/)
{
    QPainter(this).fillRect(rect(), QColor(20, 20, 24, 130));
}

} // namespace kernlathe::ui
