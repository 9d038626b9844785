#include "core/tasks/test/PiglitRun.h"

#include "core/base/Files.h"
#include "core/base/Limits.h"
#include "core/base/Refuse.h"
#include "core/project/import/PiglitProject.h"
#include "core/tasks/test/AllRewrites.h"
#include "core/tasks/test/InstrumentedRun.h"

#include <QRegularExpression>

#include <algorithm>

namespace kernlathe {
namespace {

bool matches(const std::string& pattern, const std::string& name, const std::string& path)
{
    const QRegularExpression expression(QString::fromStdString(pattern));
    if (!expression.isValid())
        refuse({path}, "'{}' is no regular expression: {}.", pattern, expression.errorString().toStdString());
    return expression.match(QString::fromStdString(name)).hasMatch();
}

std::string whySkipped(const PiglitFile& file, const Device& device, const std::string& path)
{
    if (file.leastVersion > device.languageVersion)
        return fmt::format("it needs OpenCL C {}.{}", file.leastVersion / 100, file.leastVersion / 10 % 10);
    if (file.needsImages && !device.hasImages)
        return "it needs images";
    for (const std::string& extension : file.extensions) {
        if (!device.has(extension))
            return "it needs " + extension;
    }
    if (!matches(file.platformPattern, device.platform, path) || !matches(file.devicePattern, device.name, path))
        return "it is for other devices";
    return "";
}

bool fitsDevice(const PiglitTest& test, const Device& device)
{
    const Extent local(test.local.begin(),
                       test.local.begin() + static_cast<std::ptrdiff_t>(std::min(test.local.size(), test.dimensions)));
    return countOf(local) <= device.groupSize;
}

void runPiglitCase(const PiglitTest& test, const ProjectBuilder& start, const Program& program,
                   const TestRequest& request, const TaskContext& context, FileResult& result)
{
    const Device& device = request.device;
    RunOptions runOptions = context.quietOptions();
    runOptions.choice = Choice{};
    Report report;
    reporting(report, [&] {
        const Project project = piglitProject(start, test, program, context.runner().allocator());
        Report build;
        Job job = context.projects.plan(project, device, {}, build, runOptions);
        // piglit judges by outputs alone. Its own kernels reinterpret types on purpose, and some write past their
        // buffers.
        job.warnings.clear();
        job.plan.toleratesOverrun = true;
        if (request.rewrites)
            job = withAllRewrites(std::move(job), device, {context.projects, runOptions});
        report = runForTest(job, request.instruments, device, {context.projects, runOptions});
    });
    if (test.expectsFailure && report.status == Status::Mismatch)
        return;
    if (test.expectsFailure && report.status == Status::Ok)
        report.fail({Status::Mismatch, "it was expected to fail, and passed.", test.place});
    result.add(report, test.name);
}

} // namespace

void runPiglitFile(const TestRequest& request, const TaskContext& context, FileResult& result)
{
    const Device& device = request.device;
    Runner& runner = context.runner();
    const RunOptions runOptions = context.quietOptions();
    const PiglitFile file = parsePiglit(readFile(result.path, {limits::sourceBytes}), result.path);
    result.reason = whySkipped(file, device, result.path);
    if (result.reason.empty() && !file.tests.empty() &&
        std::ranges::none_of(file.tests, [&](const PiglitTest& test) { return fitsDevice(test, device); }))
        result.reason = "its work-groups are too large for the device";
    if (!result.reason.empty()) {
        result.outcome = FileResult::Outcome::Skipped;
        return;
    }
    Report build;
    std::shared_ptr<const Program> program;
    const ProjectBuilder start = piglitProgram(file, result.path, device);
    reporting(build, [&] { program = context.projects.compile(start.project(), device, build, runOptions); });
    if (build.status == Status::Ok)
        build = runner.execute({{program->code}, program}, device, runOptions);
    if (file.expectsBuildFailure && build.status == Status::Ok)
        build.fail({Status::Mismatch, "its build was expected to fail, and succeeded.", {result.path}});
    if (build.status != (file.expectsBuildFailure ? Status::BuildFailed : Status::Ok))
        result.add(build);
    result.cases = build.status != Status::Ok || file.tests.empty() ? 1 : 0;

    for (const PiglitTest& test : file.tests) {
        if (build.status != Status::Ok || runOptions.stop.stop_requested() || !fitsDevice(test, device))
            continue;
        ++result.cases;
        runPiglitCase(test, start, *program, request, context, result);
    }
}

} // namespace kernlathe
