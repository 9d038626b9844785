#include "app/cli/Command.h"
#include "app/cli/ProjectFlags.h"
#include "core/base/Refuse.h"
#include "core/compat/DeviceChoice.h"
#include "core/tasks/compare/Comparison.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernlathe::cli {
namespace {

void sayRun(const CompareResult& result, size_t index, Console& console)
{
    const auto& [report, differences, parting] = result.runs[index];
    const Timings& ms = report.timings;
    const std::string times =
        report.finished() ? fmt::format("{:11.3f}{:11.3f}", ms.kernelMs, ms.totalMs) : std::string(22, ' ');
    console.say(fmt::format("{}  {:<18}{}", times, verdictOf(result, index), report.deviceTitle()));
    const Report& reference = result.runs.at(result.reference.value_or(0)).report;
    if (parting)
        console.say(fmt::format("{:26}first at launch {}, of kernel '{}'", "", parting->launch, parting->kernel));
    for (const OutputDifference& each : differences)
        console.say(std::string(26, ' ') + toString(each, reference.outputs.at(each.data).shape));
}

class CompareCommand final : public Command {
public:
    CompareCommand() : Command("compare", "Run on several devices, and compare outputs and times") {}

    void addFlags(Flags& flags) override
    {
        flags.addTexts("--device", "TEXT", m_devices, "Repeat it for each device (default: all)");
        flags.addHosts(options);
        flags.addWorkarounds(options);
        m_project.addWithLaunchTo(flags);
        flags.addAssignments("--diff", "NAME=FILE", m_distances, "Save the differences between the devices' outputs");
        for (const std::string key : {"abs", "rel", "ulp"})
            flags.addText(
                "--" + key, "NUMBER", [this, key](const std::string& text) { setTolerance(key, text); },
                "A tolerance, as in [expect]");
        flags.addUntuned(options);
        flags.addStreaming(options);
    }

    Status run(const TaskContext& context, Console& console) override
    {
        console.json = toJson(CompareResult{});
        m_request.project = m_project.load();
        const DeviceList list = context.runner().listDevices(context.options);
        console.report(list.failures);
        m_request.devices = devicesToCompare(list, m_devices);
        m_request.saveDistances = byName(m_distances);
        const CompareResult result = m_project.inferAndRun(m_request, m_request.devices[0], context, console);
        console.report(result.report.diagnostics);
        if (!result.runs.empty())
            console.say(" kernel, ms  total, ms");
        for (size_t i = 0; i < result.runs.size(); ++i)
            sayRun(result, i, console);
        return result.report.status;
    }

private:
    void setTolerance(const std::string& key, const std::string& text)
    {
        const double bound = parseNumber(text).value_or(Number::ofSigned(-1)).asReal();
        if (!(bound >= 0))
            refuse({}, "--{} takes a number of at least 0, not '{}'.", key, text);
        Tolerance& tolerance = m_request.tolerance.emplace(m_request.tolerance.value_or(Tolerance{}));
        if (key == "ulp")
            tolerance.ulps = static_cast<uint64_t>(std::min(bound, 1e19));
        else
            (key == "abs" ? tolerance.absolute : tolerance.relative) = bound;
    }

    std::vector<std::string> m_devices;
    Assignments m_distances;
    ProjectFlags m_project;
    CompareRequest m_request;
};

} // namespace

std::unique_ptr<Command> makeCompareCommand()
{
    return std::make_unique<CompareCommand>();
}

} // namespace kernlathe::cli
