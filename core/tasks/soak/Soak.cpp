#include "core/tasks/soak/Soak.h"

#include "core/compat/Recovery.h"
#include "core/tasks/ReferenceOutputs.h"
#include "core/tasks/Repetition.h"

#include <algorithm>

namespace kernlathe {
namespace {

/// Makes the next run upload all inputs, and shows up an output that it fails to bring back.
void unsettle(const Plan& plan, uint64_t run)
{
    renewInputs(plan);
    for (const Data& data : plan.data) {
        if (data.result)
            std::ranges::fill(data.result->bytes(), std::byte(0x5A + run % 2));
    }
}

} // namespace

SoakResult soak(const Project& project, const Device& device, uint64_t runs, Runner& runner,
                const RunOptions& runOptions, const std::function<void(uint64_t)>& onRun)
{
    SoakResult result;
    std::optional<Job> job = runner.plan(project, device, {.allWritten = true}, result.report, runOptions);
    const Diagnostics ofTheSource = result.report.diagnostics;
    for (uint64_t run = 1; job && run <= runs && result.report.status == Status::Ok; ++run) {
        if (onRun)
            onRun(run);
        unsettle(job->plan, run);
        Report report = runner.execute(*job, device, runOptions);
        report.use(result.report.workarounds);
        const bool failed = report.status != Status::Ok && report.status != Status::Cancelled;
        if (!result.firstFailure && (failed || !report.overcome.empty()))
            result.firstFailure = {run, report.overcome.empty() ? symptomOf(report) : report.overcome[0].message,
                                   !failed};
        result.goodRuns += report.status == Status::Ok ? 1 : 0;
        result.report = std::move(report);
        if (run == 1)
            std::ranges::move(expectationsFrom(*job, Tolerance{}), std::back_inserter(job->expectations));
    }
    if (job)
        merge(result.report.diagnostics, ofTheSource);
    return result;
}

} // namespace kernlathe
