#include "core/tasks/capture/Capture.h"

#include "app/cli/Command.h"
#include "app/cli/Reports.h"

#include <fmt/core.h>

namespace kernlathe::cli {
namespace {

constexpr size_t mostListedRows = 40;

void sayRest(uint64_t all, Console& console)
{
    if (all > mostListedRows)
        console.say(fmt::format("     and {} more; see --json", all - mostListedRows));
}

std::string timeOfLaunch(const ListedLaunch& launch)
{
    if (launch.error != 0)
        return fmt::format("error {}", launch.error);
    if (launch.ms)
        return fmt::format("{:.3f}", *launch.ms);
    return launch.hasEnded ? "not timed" : "no end";
}

void sayListing(const Listing& listing, Console& console)
{
    if (listing.launchCount == 0) {
        console.say("The program launched no kernel.");
        return;
    }
    console.say(fmt::format("\n{:>8}{:>11}  {:<18}{:<11}kernel", "launch", "ms", "global", "local"));
    for (const ListedLaunch& each :
         std::span(listing.launches).first(std::min(listing.launches.size(), mostListedRows)))
        console.say(fmt::format("{:>8}{:>11}  {:<17} {:<10} {}", each.index, timeOfLaunch(each), toString(each.global),
                                each.local.empty() ? "any" : toString(each.local), each.kernel));
    sayRest(listing.launchCount, console);
    if (!listing.timeline.empty())
        console.say(fmt::format("\n{:>11}{:>11}{:>7}  timeline", "start, ms", "ms", "queue"));
    for (const Span& each : std::span(listing.timeline).first(std::min(listing.timeline.size(), mostListedRows)))
        console.say(fmt::format("{:11.3f}{:11.3f}{:7}  {}", each.startMs, each.ms, each.queue, each.name));
    sayRest(listing.commandCount, console);
    console.say(fmt::format("\n{:>8}{:>11}  totals", "count", "ms"));
    for (const ListedTotal& each : listing.kernels)
        console.say(fmt::format("{:8}{:11.3f}  {}", each.count, each.ms, each.name));
    for (const ListedTotal& each : listing.transfers)
        console.say(fmt::format("{:8}{:11.3f}  ({})", each.count, each.ms, each.name));
    console.say("");
}

class CaptureCommand final : public Command {
public:
    CaptureCommand() : Command("capture", "Run a program, list its launches, and make projects of them") {}

    void addFlags(Flags& flags) override
    {
        flags.addTexts("PROGRAM", "TEXT", m_request.command, "The program and its arguments, after --");
        flags.addText("-o,--output", "TEXT", m_request.folder, "The folder for the projects (default: only list)");
        flags.addTexts("--kernel", "PATTERN", m_request.kernels,
                       "Keep all launches of these kernels; * stands for any text");
        flags.addText(
            "--launches", "A-B", [this](const std::string& text) { m_request.launches = parseLaunchRanges(text); },
            "Keep these launches, counted from 0 (default: the first of each kernel)");
        flags.addSwitch("--together", m_request.isTogether, "Make one project of the kept launches");
        flags.addBytes("--limit", m_request.limit, "The most data to keep (default 4GiB)");
        flags.addSwitch(
            "--no-standby", [this] { m_request.standsBy = false; },
            "Do not copy the data of other launches in case they crash");
        flags.addSwitch("--refuse-binaries", m_request.refusesBinaries,
                        "Refuse cached binaries, so that the program builds its sources");
        flags.addSwitch("--as-driver", m_request.attachesAsDriver, "Attach as a driver, for an old loader");
        flags.addText("--replace", "PROJECT", m_replacement, "Run with the edited sources of this captured project");
    }

    std::vector<std::string>* programWords() override { return &m_request.command; }

    Status run(const TaskContext& context, Console& console) override
    {
        console.json = toJson(CaptureResult{});
        if (!m_replacement.empty())
            m_request.replacement = loadProject(m_replacement);
        m_request.printsToErrors = console.wantsJson();
        const CaptureResult result = runTask(m_request, context);
        if (console.wantsJson())
            console.json = toJson(result);
        if (result.programExit)
            sayListing(result.listing, console);
        sayProjects(result.projects, console);
        if (result.replaced > 0)
            console.say(fmt::format("{} of the {} launches ran the edited source.", result.replaced,
                                    result.listing.launchCount));
        console.report(result.report.diagnostics);
        return result.report.status;
    }

private:
    CaptureRequest m_request;
    std::string m_replacement;
};

} // namespace

std::unique_ptr<Command> makeCaptureCommand()
{
    return std::make_unique<CaptureCommand>();
}

} // namespace kernlathe::cli
