#include "core/tasks/profile/Profile.h"

#include "app/cli/Command.h"
#include "app/cli/DeviceFlags.h"
#include "app/cli/ProjectFlags.h"
#include "app/cli/Reports.h"

#include <fmt/core.h>

namespace kernlathe::cli {
namespace {

void sayKernels(const ProfileResult& result, Console& console)
{
    size_t width = 6;
    for (const KernelProfile& kernel : result.kernels)
        width = std::max(width, kernel.name.size());
    const auto row = [&](const auto&... cells) {
        console.say(
            fmt::format(fmt::runtime("{1:<{0}} {2:>8} {3:>10} {4:>6} {5:>10} {6:>13} {7:>7} {8:>7} {9:>9}  {10}"),
                        width, cells...));
    };
    row("Kernel", "Launches", "ms", "Share", "Bandwidth", "Arithmetic", "Private", "Local", "Registers", "Bound");
    for (const KernelProfile& kernel : result.kernels)
        row(kernel.name, kernel.total.launches, fmt::format("{:.4f}", kernel.total.ms), shareText(kernel.share, 1),
            rateText(kernel.bandwidth()), kernel.flopRate() > 0 ? flopsText(kernel.flopRate()) : "-",
            kernel.privateBytes, kernel.localBytes, kernel.registers ? std::to_string(*kernel.registers) : "-",
            boundNames.at(static_cast<size_t>(kernel.bound)));
    console.say("");
    if (result.peaks)
        console.say(
            fmt::format("The measured peaks of {} are {}.", result.report.deviceTitle(), toString(*result.peaks)));
    for (const KernelProfile& kernel : result.kernels)
        console.say(fmt::format("{}: {}", kernel.name, kernel.verdict));
}

void sayLines(const ProfileResult& result, bool showsAll, Console& console)
{
    constexpr size_t busiest = 10;
    std::vector<LineProfile> lines = result.lines;
    if (lines.empty())
        return;
    if (!showsAll && lines.size() > busiest) {
        std::ranges::stable_sort(lines, std::greater(), [](const LineProfile& line) {
            return line.executions + line.globalBytes + line.localBytes;
        });
        lines.resize(busiest);
        std::ranges::sort(lines, {},
                          [](const LineProfile& line) { return std::pair(line.place.file, line.place.line); });
    }
    console.say("");
    const auto row = [&](const auto&... cells) {
        console.say(fmt::format(fmt::runtime("{:>14} {:>14} {:>14} {:>5}  {}"), cells...));
    };
    const auto text = [](uint64_t count) { return count == 0 ? "" : roughly(static_cast<double>(count)); };
    row("Executions", "Global bytes", "Local bytes", "Fit",
        lines.size() < result.lines.size() ? "Busiest lines" : "Line");
    for (const LineProfile& line : lines)
        row(text(line.executions), text(line.globalBytes), text(line.localBytes),
            line.fit ? shareText(*line.fit, 1) : "", fmt::format("{}:{}", line.place.file, line.place.line));
    if (result.isSampled())
        console.say("These counts are scaled from a sample of the work-groups.");
}

class ProfileCommand final : public Command {
public:
    ProfileCommand() : Command("profile", "Say where a project's time goes, and why") {}

    void addFlags(Flags& flags) override
    {
        m_device.addTo(flags, options);
        m_project.addWithLaunchTo(flags);
        flags.addSwitch("--lines", m_showsAllLines, "List all lines that ran, and not only the busiest ten");
        flags.addUntuned(options);
    }

    Status run(const TaskContext& context, Console& console) override
    {
        console.json = toJson(ProfileResult{{Status::BadInput}});
        ProfileRequest request{m_project.load(), m_device.open(context, console)};
        const ProfileResult result = m_project.inferAndRun(request, request.device, context, console);
        showRemarks(result.report, console);
        if (result.report.status != Status::Ok)
            return result.report.status;
        sayKernels(result, console);
        sayLines(result, m_showsAllLines, console);
        for (const SlowSpot& spot : result.findings)
            console.say(fmt::format("\n{}:{}: {} in {} ({})\n  {}\n  {}", spot.place.file, spot.place.line, spot.id,
                                    spot.kernel, spot.basis(), spot.evidence, spot.advice));
        if (result.findings.empty())
            console.say("\nNo findings.");
        return Status::Ok;
    }

private:
    DeviceFlags m_device;
    ProjectFlags m_project;
    bool m_showsAllLines = false;
};

} // namespace

std::unique_ptr<Command> makeProfileCommand()
{
    return std::make_unique<ProfileCommand>();
}

} // namespace kernlathe::cli
