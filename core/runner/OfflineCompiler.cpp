#include "core/runner/OfflineCompiler.h"

#include "core/base/Refuse.h"
#include "core/base/Stopwatch.h"
#include "core/base/Text.h"
#include "core/compat/PatchedPlan.h"
#include "core/runner/Frontend.h"
#include "core/runner/ProgramReader.h"

#include <QProcess>

namespace kernlathe {

Binary compileToBinary(Sources sources, const Device& device, Code::Form form, const RunOptions& runOptions,
                       Frontend& frontend, Report& report)
{
    sources.binaries.clear();
    const std::shared_ptr<const Program> program =
        frontend.analyse(withReadingOptions(std::move(sources), {}, runOptions.switches), device, runOptions);
    report.diagnostics = program->diagnostics;
    if (hasErrors(program->diagnostics)) {
        report.status = Status::BuildFailed;
        throw Error(report.status, "the program does not build.");
    }
    if (program->kernels.empty())
        refuse({}, "{}", program->whyNoKernels());

    Decisions decisions = switched(decisionsByRules({}, device), runOptions.switches);
    std::erase_if(decisions, [](const auto& entry) { return !infoOf(entry.first).suitsOfflineBuilds; });
    const PatchedPlan patched = patchPlan({program->code}, program.get(), device, decisions, {});
    const auto rewritten =
        frontend.rewrite({program->code, program->sources, device, patched.rewrites.at(0)}, runOptions);
    append(report.diagnostics, rewritten->hints);
    report.workarounds = patched.used;
    for (const Workaround workaround : rewritten->changedBy)
        report.use(workaround, decisions.at(workaround).reason);

    Binary binary = frontend.compile({rewritten->code, program->sources, device}, runOptions);
    binary.kernels = program->kernels;
    if (form == Code::Form::Spirv)
        binary.code = {form, spirvFrom(binary.code.text, runOptions)};
    return binary;
}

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
