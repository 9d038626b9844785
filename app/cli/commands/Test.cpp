#include "app/cli/Commands.h"
#include "core/tasks/test/TestRun.h"

#include <fmt/core.h>

namespace kernlathe::cli {

Status test(const Options& options, Runner& runner, Console& console)
{
    static constexpr std::array outcomes{"passed", "failed", "skipped"};
    static constexpr std::array labels{"PASS", "FAIL", "SKIP"};
    const std::vector<std::string> paths = findTests(options.paths);
    const Device device = chosenDevice(options, runner, console);
    std::array<uint64_t, 3> counts{};
    Json results = Json::array();
    RunOptions runOptions = options.runOptions;
    runOptions.progress = {};
    for (const std::string& path : paths) {
        console.progress(fmt::format("[{}/{}] {}", results.size() + 1, paths.size(), path));
        const TestResult result = runTest(path, device, runner, runOptions);
        if (runOptions.stop.stop_requested())
            break;
        const auto outcome = static_cast<size_t>(result.outcome);
        ++counts.at(outcome);
        console.say(
            fmt::format("{} {}{}{}", labels.at(outcome), path, result.reason.empty() ? "" : ": ", result.reason));
        console.report(result.diagnostics);
        Json workarounds = Json::array();
        for (const Workaround workaround : result.workarounds)
            workarounds.push_back(idOf(workaround));
        results.push_back({{"file", path},
                           {"result", outcomes.at(outcome)},
                           {"status", statusName(result.status)},
                           {"cases", result.cases},
                           {"workarounds", workarounds},
                           {"reason", result.reason}});
    }
    console.json = {{"device", device.name},
                    {"passed", counts[0]},
                    {"failed", counts[1]},
                    {"skipped", counts[2]},
                    {"tests", results}};
    console.say(fmt::format("{} passed, {} failed, {} skipped", counts[0], counts[1], counts[2]));
    throwIfStopped(runOptions.stop);
    return counts[1] == 0 ? Status::Ok : Status::Mismatch;
}

} // namespace kernlathe::cli
