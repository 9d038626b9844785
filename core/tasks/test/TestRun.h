#pragma once

#include "core/model/Instrumented.h"
#include "core/tasks/Task.h"

namespace kernlathe {

/// What became of one project or piglit file.
struct FileResult {
    enum class Outcome : uint8_t { Passed, Failed, Skipped };

    std::string path;
    Outcome outcome = Outcome::Passed;
    Status status = Status::Ok; ///< Of the first failure.
    std::string reason;         ///< Why it was skipped.
    Diagnostics diagnostics;
    std::set<Workaround> workarounds;
    uint64_t cases = 0;     ///< How many were run. A project counts as one, and so does a piglit file that only builds.
    uint64_t rewritten = 0; ///< Those of them in which a kernel was rewritten.

    /// Takes the report's status and errors, and those warnings that are not the compiler's.
    void add(const Report& report, std::string_view caseName = {});
};

struct TestRequest {
    std::vector<std::string> files; ///< See findTests.
    Device device;
    std::function<void(const FileResult&)> onFile = [](const FileResult&) {};
    std::optional<Instruments> instruments; ///< Tests the driver with instrumented programs.
    bool rewrites = false;                  ///< Tests it with the tuner's rewrites.
};

struct TestResult {
    Report report; ///< Its status is Mismatch if any file failed. It has the diagnostics of all files.
    std::vector<FileResult> files;

    uint64_t count(FileResult::Outcome outcome) const;
};

/// A project passes if it runs and meets its expectations. A piglit file passes if all its cases do.
TestResult runTask(const TestRequest& request, const TaskContext& context);
Json toJson(const TestResult& result);

/// The given files, and the projects and piglit program tests in and below the given folders, in order of name.
/// Throws an Error if a path does not exist, or if there is no test at all.
std::vector<std::string> findTests(const std::vector<std::string>& paths);

} // namespace kernlathe
