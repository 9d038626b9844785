#include "ui/session/BasicTasks.h"

#include "core/tasks/build/Build.h"
#include "ui/session/Session.h"
#include "ui/widgets/Text.h"

namespace kernlathe::ui {

QString statusOfRun(const Report& report, const Session& session)
{
    const Timings& ms = report.timings;
    QString status = Session::tr("Ran in %L1 ms on %5: upload %L2 ms, kernel %L3 ms (%6), download %L4 ms")
                         .arg(ms.totalMs, 0, 'f', 2)
                         .arg(ms.uploadMs, 0, 'f', 2)
                         .arg(ms.kernelMs, 0, 'f', 2)
                         .arg(ms.downloadMs, 0, 'f', 2)
                         .arg(toQt(report.deviceTitle()), session.bandwidthOf(report));
    if (!report.host.empty())
        status = Session::tr("%1. Network %L2 ms").arg(status).arg(report.network.ms, 0, 'f', 2);
    if (report.streamedPieces > 0)
        status = Session::tr("%1. Streamed in %2 pieces").arg(status).arg(report.streamedPieces);
    if (!report.tuned.isEmpty())
        status = Session::tr("%1. Tuned: %2").arg(status, toQt(toString(report.tuned)));
    if (report.status == Status::Mismatch)
        return Session::tr("Not as expected: see Problems. %1").arg(status);
    QStringList checked;
    for (const auto& [name, array] : report.expected)
        checked << toQt(name);
    return checked.isEmpty() ? status : Session::tr("As expected: %1. %2").arg(checked.join(", "), status);
}

QString failureOf(const Report& report)
{
    const Diagnostic* error = firstError(report.diagnostics);
    if (!error)
        return Session::tr("It failed: see Problems.");
    const QString message = toQt(error->message).section('\n', 0, 0);
    if (error->place.line == 0)
        return Session::tr("It failed: %1").arg(message);
    return Session::tr("It failed at %1:%2: %3")
        .arg(nameOfFile(error->place.file), QString::number(error->place.line), message);
}

Task buildOfProgram()
{
    Task task = taskOf("build", BuildRequest{}, [](const BuildResult& result) {
        const Report& report = result.report;
        if (report.status != Status::Ok)
            return QString();
        return Session::tr("Built in %L1 ms for %2")
            .arg(report.timings.buildMs, 0, 'f', 0)
            .arg(toQt(report.deviceTitle()));
    });
    task.needs = Task::Needs::Program;
    task.isOneBuild = task.hasDetails = true;
    return task;
}

} // namespace kernlathe::ui
