#pragma once

#include "core/runner/Runner.h"

namespace kernlathe {

struct TestResult {
    enum class Outcome : uint8_t { Passed, Failed, Skipped };

    std::string path;
    Outcome outcome = Outcome::Passed;
    Status status = Status::Ok; ///< Of the first failure.
    std::string reason;         ///< Why it was skipped.
    Diagnostics diagnostics;
    std::set<Workaround> workarounds;
    uint64_t cases = 0; ///< That were run. A project is one, and so is a piglit file that only builds.
};

/// The files themselves, and the projects and piglit program tests in and below the folders, in order of name.
/// Throws an Error if a path does not exist, or there is no test at all.
std::vector<std::string> findTests(const std::vector<std::string>& paths);

/// A project passes if it runs and meets its expectations; a piglit file if all its cases do.
TestResult runTest(const std::string& path, const Device& device, Runner& runner, const RunOptions& runOptions);

} // namespace kernlathe
