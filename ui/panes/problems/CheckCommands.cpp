#include "core/tasks/check/Check.h"
#include "ui/panes/problems/ProblemsPane.h"
#include "ui/widgets/Text.h"

#include <QAction>

namespace kernlathe::ui {
namespace {

QString showCheck(const CheckResult& check, Session& session)
{
    Problems& problems = session.problems;
    for (const Fault& fault : check.faults) {
        if (!fault.workItem.empty())
            session.debugger.offerFor(diagnosticsOf(fault)[0].message,
                                      WorkItem{fault.workItem, fault.launch, fault.piece});
    }
    if (!check.report.finished())
        return {};
    Diagnostics all = problems.all();
    for (const Gap& gap : check.gaps)
        all.push_back({gap.place,
                       gap.endsCheck() || gap.reason < Gap::Reason::WorkGroups ? Severity::Warning : Severity::Note,
                       gap.sentence});
    for (const std::string& sentence : coverageSentencesOf(check))
        all.push_back({{}, Severity::Note, sentence});
    if (check.isPartial)
        all.back().message +=
            ProblemsPane::tr(" Shift+F9 simulates all work-groups, which can take long.").toStdString();
    problems.show(all);
    Q_EMIT problems.wanted();
    return toQt(summaryOf(check));
}

} // namespace

void addCheckCommands(const Workbench& workbench)
{
    Session& session = workbench.session;
    const auto add = [&](int rank, const char* name, const QString& text, const QKeySequence& keys, bool isFull) {
        const auto start = [&session, name, isFull] {
            session.scheduler.start(taskOf(name, CheckRequest{.isFull = isFull},
                                           [&session](const CheckResult& check) { return showCheck(check, session); }));
        };
        return workbench.commands.add({Menu::Run, rank}, name, text, keys, start, session.whenOpen());
    };
    QAction* check = add(210, "check", ProblemsPane::tr("&Check"), Qt::Key_F9, false);
    QObject::connect(&session, &Session::checkWanted, check, &QAction::trigger);
    add(220, "checkAll", ProblemsPane::tr("Check &All Work-Groups"), ProblemsPane::tr("Shift+F9"), true);
}

} // namespace kernlathe::ui
