#include "core/tasks/import/Import.h"

#include "core/base/Refuse.h"
#include "core/tasks/ReportJson.h"
#include "core/tasks/capture/CapturedProject.h"
#include "core/tasks/import/InterceptCapture.h"

namespace kernlathe {

ImportResult runTask(const ImportRequest& request, const TaskContext& context)
{
    ImportResult result;
    CapturedProjects& projects = result.projects;
    reporting(result.report, [&] {
        ProjectWriter writer(request.folder, "a program under the Intercept Layer", context);
        for (const std::string& path : findInterceptCaptures(request.path)) {
            CapturedLaunch captured;
            try {
                readInterceptCapture(path, captured);
            } catch (const Error& error) {
                projects.skipped.push_back({captured.launch.index, captured.launch.kernel, error.what()});
                continue;
            }
            writer.write({&captured, 1}, projects, result.report);
        }
        if (projects.paths.empty())
            refuse({request.path}, "nothing is imported: {}", projects.skipped.at(0).reason);
    });
    return result;
}

Json toJson(const ImportResult& result)
{
    return taskJson(result.report, toJson(result.projects));
}

} // namespace kernlathe
