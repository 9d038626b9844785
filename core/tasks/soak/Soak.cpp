#include "core/tasks/soak/Soak.h"

#include "core/compat/Recovery.h"
#include "core/tasks/ReferenceOutputs.h"
#include "core/tasks/Repetition.h"
#include "core/tasks/ReportJson.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernlathe {

namespace {

/// Makes the next run upload all inputs. The outputs get a pattern, which shows if the run fails to bring one back.
void prepareNextRun(const Plan& plan, uint64_t run)
{
    renewInputs(plan);
    for (const Data& data : plan.data) {
        if (!data.result)
            continue;
        std::ranges::fill(data.result->bytes(), std::byte(0x5A + run % 2));
        data.result->touch();
    }
}

void soakJob(Job job, const SoakRequest& request, const TaskContext& context, SoakResult& result)
{
    const Diagnostics ofTheSource = result.report.diagnostics;
    for (uint64_t run = 1; run <= request.runs && result.report.status == Status::Ok; ++run) {
        context.onStage(fmt::format("run {} of {}", run, request.runs));
        prepareNextRun(job.plan, run);
        Report report = context.runner().execute(job, request.device, context.quietOptions());
        report.use(result.report.workarounds);
        const bool failed = report.status != Status::Ok && report.status != Status::Cancelled;
        if (!result.firstFailure && (failed || !report.overcome.empty()))
            result.firstFailure = {run, report.overcome.empty() ? symptomOf(report) : report.overcome[0].message,
                                   !failed};
        result.goodRuns += report.status == Status::Ok ? 1 : 0;
        result.report = std::move(report);
        if (run == 1)
            std::ranges::move(expectationsFrom(job, Tolerance{}), std::back_inserter(job.expectations));
    }
    merge(result.report.diagnostics, ofTheSource);
}

} // namespace

SoakResult runTask(const SoakRequest& request, const TaskContext& context)
{
    SoakResult result;
    reporting(result.report, [&] {
        soakJob(context.projects.plan(request.project, request.device, {.allWritten = true}, result.report,
                                      context.quietOptions()),
                request, context, result);
    });
    result.metExpectations = metExpectations(request.project, result.report.status);
    return result;
}

Json toJson(const SoakResult& result)
{
    Json json{{"runs", result.goodRuns}, {"first_failure", nullptr}, {"expectations_met", result.metExpectations}};
    if (const auto& failure = result.firstFailure)
        json["first_failure"] = {
            {"run", failure->run}, {"message", failure->message}, {"overcome", failure->wasOvercome}};
    return taskJson(result.report, deviceJson(result.report, json));
}

} // namespace kernlathe
