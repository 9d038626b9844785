#include "app/cli/Reports.h"

#include "core/base/Text.h"

#include <fmt/core.h>

namespace kernlathe::cli {

void showWorkarounds(const Report& report, Console& console)
{
    for (const WorkaroundUse& use : report.workarounds)
        console.say(fmt::format("Workaround {}, because {}", idOf(use.which), use.reason));
}

void showMetExpectations(const std::vector<std::string>& names, Console& console)
{
    if (!names.empty())
        console.say(fmt::format("Checked {}: '{}' {} as expected.", counted(names.size(), "expectation"),
                                joined(names, "', '"), names.size() == 1 ? "is" : "are"));
}

Diagnostics diagnosticsAfter(size_t shown, const Report& report)
{
    return {report.diagnostics.begin() + static_cast<std::ptrdiff_t>(shown), report.diagnostics.end()};
}

void showRemarks(const Report& report, Console& console)
{
    if (const std::string_view printed = report.printed; !printed.empty())
        console.say(printed.substr(0, printed.size() - (printed.ends_with('\n') ? 1 : 0)));
    console.report(report.diagnostics);
    showWorkarounds(report, console);
    if (!report.tuned.isEmpty())
        console.say("Tuned: " + toString(report.tuned));
    if (report.streamedPieces > 0)
        console.say(fmt::format("Streamed in {}.", counted(report.streamedPieces, "piece")));
}

void sayProjects(const CapturedProjects& projects, Console& console)
{
    constexpr size_t mostSkipped = 40;
    const std::span skipped(projects.skipped);
    for (const SkippedLaunch& each : skipped.first(std::min(skipped.size(), mostSkipped)))
        console.say(fmt::format("Skipped launch {}, of kernel '{}': {}", each.index, each.kernel, each.reason));
    if (skipped.size() > mostSkipped)
        console.say(fmt::format("Skipped {} more, which --json lists.", skipped.size() - mostSkipped));
    for (const std::string& path : projects.paths)
        console.say("Wrote " + path);
}

} // namespace kernlathe::cli
