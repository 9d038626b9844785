#include "ui/panes/workarounds/WorkaroundsPane.h"

#include "core/base/Text.h"
#include "core/editor/LineDiff.h"
#include "core/tasks/doctor/Doctor.h"
#include "ui/widgets/Controls.h"
#include "ui/widgets/DiffPane.h"
#include "ui/widgets/Text.h"
#include "ui/widgets/Theme.h"

#include <QHeaderView>
#include <QTreeWidget>

namespace kernlathe::ui {
namespace {

constexpr int rankColumn = 4;

} // namespace

WorkaroundsPane::WorkaroundsPane(const Workbench& workbench)
    : m_document(workbench.session.document), m_list(new QTreeWidget(this)),
      m_diff(new DiffPane(tr("What workarounds change in the source appears here."), this))
{
    m_list->setAccessibleName(tr("Workarounds"));
    m_list->setColumnCount(rankColumn + 1);
    m_list->hideColumn(rankColumn);
    m_list->setHeaderHidden(true);
    m_list->setRootIsDecorated(false);
    m_list->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
    m_list->header()->setSectionResizeMode(3, QHeaderView::Stretch);
    m_diff->setObjectName("diff");
    setSizes({1100, 1000});
    for (const Workaround workaround : allWorkarounds()) {
        const std::string id(idOf(workaround));
        auto* row = new QTreeWidgetItem(m_list, {toQt(id)});
        row->setToolTip(0, plainTip(toQt(infoOf(workaround).remedy)));
        QComboBox* position = comboBox(this, "workarounds." + toQt(id), tr("Switch for %1").arg(toQt(id)));
        for (const std::string_view name : switchNames)
            position->addItem(toQt(name));
        connect(position, &QComboBox::textActivated, this, [this, id](const QString& name) {
            const bool isDefault = name == "auto" && !m_document.project().root.find(Path{key::workarounds, "all"});
            m_document.set({key::workarounds, id},
                           isDefault ? std::nullopt : std::optional(Value::ofText(name.toStdString())));
            m_document.endMerging();
        });
        m_list->setItemWidget(row, 1, position);
        m_rows[workaround] = {row, position};
    }
    refresh();

    Session& session = workbench.session;
    connect(&m_document, &Document::edited, this, &WorkaroundsPane::refresh);
    connect(&session, &Session::cleared, this, [this] { showReport({}); });
    connect(&session.scheduler, &Scheduler::diagnosed, this, &WorkaroundsPane::showDiagnosis);
    connect(&session.scheduler, &Scheduler::taskEnded, this, [this](const Task& task, const Report& report) {
        if (task.isOneBuild && !report.device.empty())
            showReport(report);
    });
    workbench.commands.add(
        {Menu::Run, 330}, "probe", tr("&Probe the Driver"), {}, [this, &session] { probe(session.scheduler); },
        session.whenOpen());
}

void WorkaroundsPane::probe(Scheduler& scheduler)
{
    Task task = taskOf("probe", DoctorRequest{}, [](const DoctorResult& result) {
        const std::set<std::string>& probed = result.diagnosis.findings.probed;
        return result.report.status == Status::Ok ? tr("Probed: %1.").arg(toQt(joined({probed.begin(), probed.end()})))
                                                  : QString();
    });
    task.needs = Task::Needs::Nothing;
    scheduler.start(std::move(task));
    bringForward(*this);
}

void WorkaroundsPane::showDiagnosis(const Diagnosis& diagnosis)
{
    if (std::exchange(m_decisions, diagnosis.decisions) != m_decisions)
        refresh();
}

void WorkaroundsPane::showReport(const Report& report)
{
    m_used = report.workarounds;
    showCount(*this, tr("Workarounds"), std::ssize(m_used));
    refresh();
    const auto before = std::exchange(m_source, report.source);
    if (before && m_source && *before == *m_source)
        return;
    m_background.post(
        [this, written = report.writtenSource, source = m_source](const std::stop_token&) {
            return [this, diff = written && source ? lineDiff(*written, *source) : ""] { m_diff->showText(diff); };
        },
        "diff");
}

void WorkaroundsPane::refresh()
{
    const Switches switches = switchesOf(m_document.project());
    bool isReordered = false;
    for (const auto& [workaround, parts] : m_rows) {
        const auto& [row, position] = parts;
        const auto use = std::ranges::find(m_used, workaround, &WorkaroundUse::which);
        const Decision* decision = ifNeeded(m_decisions, workaround);
        const bool isActive = use != m_used.end();
        const bool isNeeded = decision && decision->origin != Decision::Origin::Default;
        const bool isOff = switches.of(workaround) == Switch::Off;
        QString state = isOff ? tr("needed, but off") : tr("ready");
        QString why = toQt(infoOf(workaround).remedy);
        if (isActive || isNeeded)
            why = tr("Because %1").arg(toQt(isActive ? use->reason : decision->reason));
        else
            state = tr("not needed");
        position->setEnabled(m_document.isOpen());
        position->setCurrentIndex(static_cast<int>(switches.of(workaround)));
        row->setText(2, isActive ? tr("active") : state);
        row->setText(3, why);
        row->setToolTip(3, plainTip(why));
        QFont weight = font();
        weight.setBold(isActive);
        row->setFont(0, weight);
        row->setFont(2, weight);
        // Those that matter on this driver come first, and stay where they are when switched.
        const bool matters = isActive || switches.of(workaround) != Switch::Auto;
        const QString rank =
            QString::number((matters ? 200 : 400) - (isNeeded ? 50 : 0) - static_cast<int>(workaround));
        isReordered = isReordered || rank != row->text(rankColumn);
        row->setText(rankColumn, rank);
    }
    if (isReordered)
        m_list->sortItems(rankColumn, Qt::AscendingOrder);
}

Pane makeWorkaroundsPane(const Workbench& workbench)
{
    return {"workarounds", WorkaroundsPane::tr("Workarounds"), Pane::Area::Bottom, new WorkaroundsPane(workbench)};
}

} // namespace kernlathe::ui
