#include "core/runner/Spirv.h"

#include "core/base/Refuse.h"
#include "core/base/Stopwatch.h"
#include "core/base/Text.h"

#include <QProcess>

namespace kernlathe {

std::string spirvFrom(const std::string& spir, const RunOptions& runOptions)
{
    QProcess translator;
    translator.start(KERNLATHE_SPIRV_TRANSLATOR, {"-", "-o", "-"});
    if (!translator.waitForStarted())
        refuse({}, "SPIR-V needs the program {0}, which cannot be started. Install Debian's package {0}.",
               KERNLATHE_SPIRV_TRANSLATOR);
    translator.write(spir.data(), std::ssize(spir));
    translator.closeWriteChannel();
    for (const Stopwatch watch; translator.state() != QProcess::NotRunning; translator.waitForFinished(20)) {
        if (!runOptions.stop.stop_requested() && watch.ms() < runOptions.timeoutSeconds * 1000)
            continue;
        translator.kill();
        translator.waitForFinished();
        throwIfStopped(runOptions.stop);
        throw Error(Status::TimedOut, fmt::format("{} was still at work after {:g} s, and was stopped.",
                                                  KERNLATHE_SPIRV_TRANSLATOR, runOptions.timeoutSeconds));
    }
    if (translator.exitStatus() != QProcess::NormalExit || translator.exitCode() != 0)
        throw Error(Status::BuildFailed,
                    fmt::format("{} could not translate the program: {}", KERNLATHE_SPIRV_TRANSLATOR,
                                trimmed(translator.readAllStandardError().left(400).toStdString())));
    return translator.readAllStandardOutput().toStdString();
}

} // namespace kernlathe
