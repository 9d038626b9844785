#include "core/tasks/build/Build.h"

#include "core/model/Programs.h"
#include "core/project/plan/ProgramSpec.h"
#include "core/tasks/ReportJson.h"

namespace kernlathe {

BuildResult runTask(const BuildRequest& request, const TaskContext& context)
{
    const Project& project = request.project;
    const Device& device = request.device;
    Report report;
    reporting(report, [&] {
        const std::shared_ptr<const Program> program =
            context.projects.compile(project, device, report, context.options);
        Job job{{.code = program->code, .wantsDetails = true}, program, switchesOf(project)};
        // NVIDIA's log then gives each kernel's registers.
        for (Code* code : partsOf(job.plan.code))
            code->options += device.has("cl_nv_compiler_options") ? " -cl-nv-verbose" : "";
        report = withPreparation(report, context.runner().execute(job, device, context.options));
    });
    merge(report.diagnostics, warningsOfOptions(project));
    logReport(report);
    return {std::move(report)};
}

Json toJson(const BuildResult& result)
{
    const Report& report = result.report;
    return taskJson(report, deviceJson(report, {{"build_ms", report.timings.buildMs}, {"build_log", report.buildLog}}));
}

} // namespace kernlathe
