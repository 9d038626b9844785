#include "ui/session/BasicTasks.h"

#include "core/tasks/build/Build.h"
#include "core/tasks/run/Run.h"
#include "ui/session/Session.h"
#include "ui/widgets/Text.h"

namespace kernlathe::ui {
namespace {

QString showRun(const Report& report, Session& session)
{
    Q_EMIT session.outputsReady(report);
    Q_EMIT session.runTimed(report);
    const Timings& ms = report.timings;
    QString status = Session::tr("Ran in %L1 ms on %5: upload %L2 ms, kernel %L3 ms (%6), download %L4 ms")
                         .arg(ms.totalMs, 0, 'f', 2)
                         .arg(ms.uploadMs, 0, 'f', 2)
                         .arg(ms.kernelMs, 0, 'f', 2)
                         .arg(ms.downloadMs, 0, 'f', 2)
                         .arg(toQt(report.device), session.bandwidthOf(report));
    if (!report.tuned.isEmpty())
        status = Session::tr("%1. Tuned: %2").arg(status, toQt(toString(report.tuned)));
    if (report.status == Status::Mismatch)
        return Session::tr("Not as expected: see Problems. %1").arg(status);
    QStringList checked;
    for (const auto& [name, array] : report.expected)
        checked << toQt(name);
    return checked.isEmpty() ? status : Session::tr("As expected: %1. %2").arg(checked.join(", "), status);
}

} // namespace

Task runOf(Session& session)
{
    Task task = taskOf("run", RunRequest{.wanted = {.allWritten = true}}, [&session](const RunResult& result) {
        return result.report.finished() ? showRun(result.report, session) : QString();
    });
    task.isRun = task.isOneBuild = task.replacesPreview = true;
    return task;
}

Task buildOfProgram()
{
    Task task = taskOf("build", BuildRequest{}, [](const BuildResult& result) {
        const Report& report = result.report;
        if (report.status != Status::Ok)
            return QString();
        return Session::tr("Built in %L1 ms for %2").arg(report.timings.buildMs, 0, 'f', 0).arg(toQt(report.device));
    });
    task.needs = Task::Needs::Program;
    task.isOneBuild = task.hasDetails = true;
    return task;
}

} // namespace kernlathe::ui
