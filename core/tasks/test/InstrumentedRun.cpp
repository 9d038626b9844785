#include "core/tasks/test/InstrumentedRun.h"

#include "core/tasks/instrumented/DeviceFaults.h"
#include "core/tasks/trace/Events.h"

namespace kernlathe {

Report runForTest(const Job& job, std::optional<Instruments> instruments, const Device& device,
                  const TaskContext& context)
{
    if (!instruments || job.plan.code.text.empty()) {
        Report plain = context.runner().execute(job, device, context.options);
        if (instruments)
            plain.diagnostics.push_back(
                {{}, Severity::Warning, "a project with only binaries cannot be instrumented, so it ran as it is."});
        return plain;
    }
    InstrumentedJob instrumented(job, *instruments, device, context);
    const WorkItem first{{0, 0, 0}};
    Report report = instrumented.run({.recorded = first, .lastLaunch = UINT32_MAX});
    if (!report.finished())
        return report;
    // Those would be about code that the user has not written.
    std::erase_if(report.diagnostics, [](const Diagnostic& each) { return each.severity != Severity::Error; });
    append(report.diagnostics, instrumented.program()->gaps);
    if (*instruments != Instruments::Bounds && report.observed.recorded)
        traceOf(instrumented, first);
    const std::vector<Fault> faults = faultsOf(instrumented).faults;
    for (const Fault& fault : faults) {
        append(report.diagnostics, diagnosticsOf(fault));
        report.status = Status::Mismatch;
    }
    for (const Expectation& expectation : job.expectations) {
        if (const auto mismatch = findMismatch(expectation, *job.outputs.at(expectation.data).memory))
            report.fail({Status::Mismatch, mismatch->message, mismatch->place});
    }
    if (const std::string difference = faults.empty() ? instrumented.differenceFromPlain() : ""; !difference.empty())
        report.fail({Status::Mismatch, difference});
    return report;
}

} // namespace kernlathe
