#include "app/cli/Command.h"
#include "app/cli/DeviceFlags.h"
#include "app/cli/Reports.h"
#include "core/base/Text.h"
#include "core/tasks/test/TestRun.h"

#include <fmt/core.h>

namespace kernlathe::cli {
namespace {

class TestCommand final : public Command {
public:
    TestCommand() : Command("test", "Run projects and piglit program tests") {}

    void addFlags(Flags& flags) override
    {
        m_device.addTo(flags, options);
        flags.addTexts("PATH", "TEXT", m_paths, "Files, and folders to search");
        flags.require("PATH");
        flags.addChoice("--instrumented", m_kinds, m_instruments, "Run the programs as check or trace would");
        flags.addSwitch("--rewritten", m_rewrites, "Run the programs with all of the tuner's rewrites that apply");
    }

    Status run(const TaskContext& context, Console& console) override
    {
        using Outcome = FileResult::Outcome;
        TestRequest request{findTests(m_paths)};
        request.device = m_device.open(context, console);
        if (!m_instruments.empty())
            request.instruments = static_cast<Instruments>(std::ranges::find(m_kinds, m_instruments) - m_kinds.begin());
        request.rewrites = m_rewrites;
        size_t shown = 0;
        request.onFile = [&](const FileResult& file) {
            static constexpr std::array labels{"PASS", "FAIL", "SKIP"};
            console.say(fmt::format("{} {}{}{}", labels.at(static_cast<size_t>(file.outcome)), file.path,
                                    file.reason.empty() ? "" : ": ", file.reason));
            console.report(file.diagnostics);
            shown += file.diagnostics.size();
        };
        const TestResult result = runTask(request, context);
        console.json = toJson(result);
        console.say(fmt::format("{} passed, {} failed, {} skipped", result.count(Outcome::Passed),
                                result.count(Outcome::Failed), result.count(Outcome::Skipped)));
        uint64_t cases = 0;
        uint64_t rewritten = 0;
        for (const FileResult& file : result.files) {
            cases += file.cases;
            rewritten += file.rewritten;
        }
        if (m_rewrites)
            console.say(fmt::format("Kernels were rewritten in {} of {}.", rewritten, counted(cases, "case")));
        console.report(diagnosticsAfter(shown, result.report));
        return result.report.status;
    }

private:
    DeviceFlags m_device;
    std::vector<std::string> m_paths;
    std::string m_instruments;
    bool m_rewrites = false;
    const std::vector<std::string> m_kinds{"bounds", "trace", "first-nan"};
};

} // namespace

std::unique_ptr<Command> makeTestCommand()
{
    return std::make_unique<TestCommand>();
}

} // namespace kernlathe::cli
