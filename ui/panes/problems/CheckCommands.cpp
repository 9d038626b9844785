#include "core/tasks/check/Check.h"
#include "ui/panes/problems/ProblemsPane.h"
#include "ui/widgets/Text.h"

namespace kernlathe::ui {
namespace {

QString showCheck(const CheckResult& check, Problems& problems)
{
    if (!check.report.finished())
        return {};
    if (!check.gaps.empty()) {
        Diagnostics all = problems.all();
        for (const Gap& gap : check.gaps)
            all.push_back({gap.place, gap.endsCheck() ? Severity::Warning : Severity::Note, gap.sentence});
        if (check.isPartial)
            all.back().message += ProblemsPane::tr(" Shift+F9 checks all, which can take long.").toStdString();
        problems.show(all);
        Q_EMIT problems.wanted();
    }
    return toQt(summaryOf(check));
}

} // namespace

void addCheckCommands(const Workbench& workbench)
{
    Session& session = workbench.session;
    const auto add = [&](int rank, const char* name, const QString& text, const QKeySequence& keys, bool isFull) {
        const auto start = [&session, name, isFull] {
            session.scheduler.start(taskOf(name, CheckRequest{.isFull = isFull}, [&session](const CheckResult& check) {
                return showCheck(check, session.problems);
            }));
        };
        workbench.commands.add({Menu::Run, rank}, name, text, keys, start, session.whenOpen());
    };
    add(210, "check", ProblemsPane::tr("&Check"), Qt::Key_F9, false);
    add(220, "checkAll", ProblemsPane::tr("Check &All Work-Groups"), ProblemsPane::tr("Shift+F9"), true);
}

} // namespace kernlathe::ui
