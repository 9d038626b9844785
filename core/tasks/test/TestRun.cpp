#include "core/tasks/test/TestRun.h"

#include "core/base/Files.h"
#include "core/base/Refuse.h"
#include "core/platform/SharedMemory.h"
#include "core/project/import/PiglitPlanner.h"

#include <QRegularExpression>

#include <algorithm>
#include <filesystem>

namespace kernlathe {
namespace {

namespace fs = std::filesystem;

bool isTest(const std::string& path)
{
    const std::string ending = endingOf(path);
    try {
        return ending == ".klathe" || ending == ".program_test" ||
               (ending == ".cl" && hasPiglitHeader(readFile(path, {limits::sourceBytes})));
    } catch (const Error&) {
        return true; // It fails, with the reason, when its turn comes.
    }
}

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

/// Takes the report's status and errors, and the warnings that are not the compiler's.
void addOutcome(const Report& report, std::string_view name, TestResult& result)
{
    if (report.status != Status::Ok && result.outcome != TestResult::Outcome::Failed) {
        result.status = report.status;
        result.outcome = TestResult::Outcome::Failed;
    }
    for (const WorkaroundUse& use : report.workarounds)
        result.workarounds.insert(use.which);
    for (Diagnostic diagnostic : report.diagnostics) {
        if (diagnostic.severity != Severity::Error &&
            (diagnostic.severity == Severity::Note || diagnostic.logLine != 0))
            continue;
        if (!name.empty())
            diagnostic.message = fmt::format("{}: {}", name, diagnostic.message);
        result.diagnostics.push_back(std::move(diagnostic));
    }
}

void runPiglitCase(const PiglitTest& test, const std::shared_ptr<const Program>& program, const Device& device,
                   Runner& runner, const RunOptions& runOptions, TestResult& result)
{
    Report report;
    try {
        Job job = planPiglitTest(test, *program, allocateShared);
        job.program = program;
        report = runner.execute(job, device, runOptions);
    } catch (const Error& error) {
        report.fail(error);
    }
    if (test.expectsFailure && report.status == Status::Mismatch)
        return;
    if (test.expectsFailure && report.status == Status::Ok)
        report.fail({Status::Mismatch, "it was expected to fail, and passed.", test.place});
    addOutcome(report, test.name, result);
}

void runPiglit(const Device& device, Runner& runner, const RunOptions& runOptions, TestResult& result)
{
    const PiglitFile file = parsePiglit(readFile(result.path, {limits::sourceBytes}), result.path);
    result.reason = whySkipped(file, device, result.path);
    if (result.reason.empty() && !file.tests.empty() &&
        std::ranges::none_of(file.tests, [&](const PiglitTest& test) { return fitsDevice(test, device); }))
        result.reason = "its work-groups are too large for the device";
    if (!result.reason.empty()) {
        result.outcome = TestResult::Outcome::Skipped;
        return;
    }
    Compiled compiled = runner.compile(piglitSources(file, device), device, runOptions);
    Report& build = compiled.report;
    if (build.status == Status::Ok)
        build = runner.execute({{compiled.program->code}, compiled.program}, device, runOptions);
    if (file.expectsBuildFailure && build.status == Status::Ok)
        build.fail({Status::Mismatch, "its build was expected to fail, and succeeded.", {result.path}});
    if (build.status != (file.expectsBuildFailure ? Status::BuildFailed : Status::Ok))
        addOutcome(build, "", result);
    result.cases = build.status != Status::Ok || file.tests.empty() ? 1 : 0;

    for (const PiglitTest& test : file.tests) {
        if (build.status != Status::Ok || runOptions.stop.stop_requested() || !fitsDevice(test, device))
            continue;
        ++result.cases;
        runPiglitCase(test, compiled.program, device, runner, runOptions, result);
    }
}

} // namespace

std::vector<std::string> findTests(const std::vector<std::string>& paths)
{
    std::vector<std::string> tests;
    for (const std::string& path : paths) {
        std::error_code problem;
        if (!fs::is_directory(path, problem)) {
            readableSize(path);
            tests.push_back(path);
            continue;
        }
        const auto before = std::ssize(tests);
        for (fs::recursive_directory_iterator entry(path, problem), end; !problem && entry != end;
             entry.increment(problem)) {
            if (std::error_code ignored; !entry->is_directory(ignored) && isTest(entry->path().string()))
                tests.push_back(entry->path().string());
        }
        if (problem)
            refuse({}, "cannot search '{}': {}.", path, problem.message());
        std::sort(tests.begin() + before, tests.end());
    }
    if (tests.empty())
        refuse({},
               "no tests were found. They are .klathe files, .program_test files, and .cl files with a piglit header.");
    return tests;
}

TestResult runTest(const std::string& path, const Device& device, Runner& runner, const RunOptions& runOptions)
{
    TestResult result{path};
    Report report;
    try {
        if (const std::string ending = endingOf(path); ending == ".cl" || ending == ".program_test") {
            runPiglit(device, runner, runOptions, result);
            return result;
        }
        result.cases = 1;
        report = runner.run(loadProject(path), device, {}, runOptions);
    } catch (const Error& error) {
        report.fail(error);
    }
    addOutcome(report, "", result);
    return result;
}

} // namespace kernlathe
