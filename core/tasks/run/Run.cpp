#include "core/tasks/run/Run.h"

#include "core/tasks/ReportJson.h"

namespace kernlathe {

RunResult runTask(const RunRequest& request, const TaskContext& context)
{
    RunResult result{
        context.projects.run(request.project, request.device, request.wanted, context.options, request.saveAs)};
    result.metExpectations = metExpectations(request.project, result.report.status);
    return result;
}

Json toJson(const RunResult& result)
{
    return taskJson(result.report, runJson(result.report, {{"expectations_met", result.metExpectations}}));
}

} // namespace kernlathe
