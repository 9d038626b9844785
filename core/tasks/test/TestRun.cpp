#include "core/tasks/test/TestRun.h"

#include "core/base/Files.h"
#include "core/base/Limits.h"
#include "core/base/Refuse.h"
#include "core/project/import/PiglitFile.h"
#include "core/tasks/ReportJson.h"
#include "core/tasks/test/AllRewrites.h"
#include "core/tasks/test/InstrumentedRun.h"
#include "core/tasks/test/PiglitRun.h"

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

FileResult runFile(const std::string& path, const TestRequest& request, const TaskContext& context)
{
    FileResult result{path};
    Report report;
    reporting(report, [&] {
        if (const std::string ending = endingOf(path); ending == ".cl" || ending == ".program_test") {
            runPiglitFile(request, context, result);
            return;
        }
        result.cases = 1;
        const TaskContext quiet{context.projects, context.quietOptions()};
        const Job job = context.projects.plan(loadProject(path), request.device,
                                              {.allWritten = request.instruments.has_value()}, report, quiet.options);
        report =
            withPreparation(report, runForTest(request.rewrites ? withAllRewrites(job, request.device, quiet) : job,
                                               request.instruments, request.device, quiet));
        logReport(report);
    });
    result.add(report);
    return result;
}

} // namespace

void FileResult::add(const Report& report, std::string_view caseName)
{
    if (report.status != Status::Ok && outcome != Outcome::Failed) {
        status = report.status;
        outcome = Outcome::Failed;
    }
    rewritten += report.tuned.rewrites.empty() ? 0 : 1;
    for (const WorkaroundUse& use : report.workarounds)
        workarounds.insert(use.which);
    for (Diagnostic diagnostic : report.diagnostics) {
        if (diagnostic.severity != Severity::Error &&
            (diagnostic.severity == Severity::Note || diagnostic.logLine != 0))
            continue;
        if (!caseName.empty())
            diagnostic.message = fmt::format("{}: {}", caseName, diagnostic.message);
        diagnostics.push_back(std::move(diagnostic));
    }
}

uint64_t TestResult::count(FileResult::Outcome outcome) const
{
    return static_cast<uint64_t>(std::ranges::count(files, outcome, &FileResult::outcome));
}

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

TestResult runTask(const TestRequest& request, const TaskContext& context)
{
    TestResult result{{.device = request.device.name, .host = request.device.host}};
    reporting(result.report, [&] {
        for (const std::string& path : request.files) {
            context.onStage(fmt::format("[{}/{}] {}", result.files.size() + 1, request.files.size(), path));
            const FileResult file = runFile(path, request, context);
            throwIfStopped(context.options.stop);
            append(result.report.diagnostics, file.diagnostics);
            request.onFile(result.files.emplace_back(file));
        }
        if (result.count(FileResult::Outcome::Failed) > 0)
            result.report.status = Status::Mismatch;
    });
    return result;
}

Json toJson(const TestResult& result)
{
    static constexpr std::array outcomes{"passed", "failed", "skipped"};
    Json json{{"device", result.report.device}, {"host", hostName(result.report.host)}};
    for (size_t i = 0; i < outcomes.size(); ++i)
        json[outcomes.at(i)] = result.count(static_cast<FileResult::Outcome>(i));
    json["tests"] = Json::array();
    for (const FileResult& file : result.files) {
        Json workarounds = Json::array();
        for (const Workaround workaround : file.workarounds)
            workarounds.push_back(idOf(workaround));
        json["tests"].push_back({{"file", file.path},
                                 {"result", outcomes.at(static_cast<size_t>(file.outcome))},
                                 {"status", statusName(file.status)},
                                 {"cases", file.cases},
                                 {"workarounds", workarounds},
                                 {"reason", file.reason}});
    }
    return taskJson(result.report, json);
}

} // namespace kernlathe
