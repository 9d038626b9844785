#include "ui/panes/timing/TuningView.h"

#include "core/tasks/tune/Winner.h"
#include "ui/panes/timing/TuningPlot.h"
#include "ui/widgets/Controls.h"
#include "ui/widgets/DiffPane.h"
#include "ui/widgets/Text.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QHeaderView>
#include <QSpinBox>
#include <QSplitter>
#include <QTabWidget>
#include <QTreeWidget>
#include <QVBoxLayout>

namespace kernlathe::ui {

TuningView::TuningView(const Workbench& workbench)
    : m_session(workbench.session),
      m_choices(flatTable(this, "choices", tr("Choices"), {tr("ms"), tr("Result"), tr("Choice"), tr("Why")})),
      m_plot(new TuningPlot(this)),
      m_diff(new DiffPane(tr("What the winner's rewrites change in the source appears here."), this)),
      m_details(new QTabWidget(this)), m_summary(plainLabel(this, "tuningSummary")), m_budget(new QSpinBox(this)),
      m_write(toolButton(this, "writeWinner", tr("Write into Project"), [this] { writeWinner(); })),
      m_copyFlags(toolButton(this, "copyFlags", tr("Copy as -D Flags"),
                             [this] { QGuiApplication::clipboard()->setText(m_flags); }))
{
    m_summary->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
    m_summary->setMinimumWidth(1);
    m_budget->setObjectName("tuningBudget");
    m_budget->setAccessibleName(tr("Budget for tuning"));
    m_budget->setPrefix(tr("Budget: "));
    m_budget->setSuffix(tr(" s"));
    m_budget->setRange(1, 86400);
    m_budget->setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Fixed);
    m_budget->setValue(m_session.settings.value("tuningSeconds", 30).toInt());
    connect(m_budget, &QSpinBox::valueChanged, this,
            [this](int seconds) { m_session.settings.set("tuningSeconds", seconds); });

    auto* halves = new QSplitter(this);
    halves->addWidget(m_choices);
    m_diff->setObjectName("rewrites");
    m_details->setTabPosition(QTabWidget::East);
    m_details->setDocumentMode(true);
    m_details->addTab(m_plot, tr("Plot"));
    m_details->addTab(m_diff, tr("Diff"));
    halves->addWidget(m_details);
    halves->setSizes({1000, 1000});
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(2, 0, 2, 0);
    layout->setSpacing(2);
    layout->addWidget(halves, 1);
    layout->addWidget(sideBySide(this, {m_summary, m_write, m_copyFlags, m_budget}));

    connect(m_choices, &QTreeWidget::currentItemChanged, this, [this](const QTreeWidgetItem* row) {
        m_plot->setChosen(row ? std::optional<size_t>(row->data(0, Qt::UserRole).toULongLong()) : std::nullopt);
    });
    connect(m_plot, &TuningPlot::clicked, this, [this](size_t trial) {
        for (QTreeWidgetItemIterator row(m_choices); *row; ++row) {
            if ((*row)->data(0, Qt::UserRole).toULongLong() == trial)
                m_choices->setCurrentItem(*row);
        }
    });
    clear();

    connect(&m_session, &Session::cleared, this, &TuningView::clear);
    workbench.commands.add(
        {Menu::Run, 120}, "tune", tr("&Tune"), tr("Ctrl+Shift+F5"), [this] { start({}); }, m_session.whenOpen());
    workbench.commands.add(
        {Menu::Run, 125}, "tuneAnew", tr("T&une from the Start"), {}, [this] { start({.restarts = true}); },
        m_session.whenOpen());
    workbench.commands.add(
        {Menu::Run, 130}, "forgetTuning", tr("&Forget the Tuning"), {}, [this] { start({.forgets = true}); },
        m_session.whenOpen());
}

void TuningView::writeWinner()
{
    try {
        m_session.document.rebuild([this](Project& project) { applyWinner(project, m_writable); });
        m_session.setStatus(tr("The project now has %1.").arg(toQt(toString(m_writable))));
        m_write->setEnabled(false);
    } catch (const Error& error) {
        m_session.setStatus(tr("It failed: %1").arg(toQt(error.what())));
    }
}

void TuningView::start(TuneRequest request)
{
    const bool forgets = request.forgets;
    Scheduler& scheduler = m_session.scheduler;
    request.budgetSeconds = m_budget->value();
    request.onTrial = [this, &scheduler, throttle = Throttle()](const TuneResult& soFar) mutable {
        if (!throttle.passes())
            return;
        scheduler.deliver([this, soFar] {
            const QString status = tr("Tuning: %n tried…", nullptr, static_cast<int>(soFar.trials.size()));
            m_session.setStatus(status);
            showTuning(soFar, status);
        });
    };
    scheduler.start(taskOf(forgets ? "forgetTuning" : "tune", request,
                           [this, forgets](const TuneResult& tuning) { return showResult(tuning, forgets); }));
    if (!forgets)
        Q_EMIT wanted();
}

QString TuningView::showResult(const TuneResult& tuning, bool forgets)
{
    const Report& report = tuning.report;
    QString status = report.status == Status::Cancelled ? tr("Stopped. Nothing changes for later runs.")
                                                        : tr("It failed: see Problems.");
    if (report.status == Status::Ok)
        status = forgets ? tr("Later runs on %1 use the project as it is written.").arg(toQt(report.deviceTitle()))
                         : toQt(summaryOf(tuning));
    showTuning(tuning, status);
    return status;
}

void TuningView::clear()
{
    showTuning({}, tr("Tune (Ctrl+Shift+F5) tries rewrites of the kernels, local sizes and the parameters' tune lists. "
                      "Later runs on the "
                      "device use the fastest choice whose output is right."));
}

void TuningView::showTuning(const TuneResult& tuning, const QString& summary)
{
    constexpr size_t mostRows = 1000;
    m_summary->setText(summary);
    m_summary->setToolTip(plainTip(summary));
    m_plot->setTuning(tuning);
    m_diff->showText(tuning.diff);
    m_details->setCurrentIndex(tuning.diff.empty() ? 0 : 1);
    m_writable = tuning.writable;
    m_flags = toQt(tuning.flags);
    m_write->setEnabled(!m_writable.isEmpty());
    m_copyFlags->setEnabled(!m_flags.isEmpty());
    std::vector<size_t> order = ranking(tuning.trials);
    for (const bool isRefused : {false, true}) {
        for (size_t i = 0; i < tuning.trials.size(); ++i) {
            const Trial::Outcome outcome = tuning.trials[i].outcome;
            if (outcome != Trial::Outcome::Right && (outcome == Trial::Outcome::Refused) == isRefused)
                order.push_back(i);
        }
    }
    order.resize(std::min(order.size(), mostRows));
    m_choices->clear();
    for (const size_t index : order) {
        const Trial& trial = tuning.trials[index];
        const QString choice = toQt(toString(trial.choice));
        QTreeWidgetItem* row =
            addFigures(*m_choices,
                       {trial.outcome == Trial::Outcome::Right ? locale().toString(trial.ms.median, 'f', 4) : "",
                        index == tuning.winner ? tr("winner") : toQt(outcomeName(trial)),
                        index == 0 && !trial.choice.isEmpty() ? tr("%1 (as written)").arg(choice) : choice,
                        toQt(trial.why).simplified()},
                       0, 1);
        row->setData(0, Qt::UserRole, qulonglong{index});
        row->setToolTip(3, plainTip(toQt(trial.why)));
    }
    m_choices->header()->resizeSections(QHeaderView::ResizeToContents);
}

} // namespace kernlathe::ui
