#include "core/tasks/capture/Capture.h"

#include "core/base/FileWriter.h"
#include "core/base/Files.h"
#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/platform/System.h"
#include "core/platform/UserProgram.h"
#include "core/tasks/HiddenFolder.h"
#include "core/tasks/capture/CapturedProject.h"
#include "core/tasks/capture/Events.h"
#include "core/tasks/capture/Replacements.h"
#include "core/tasks/capture/Snapshots.h"

#include <QDir>

#include <algorithm>
#include <filesystem>
#include <fstream>

namespace kernlathe {
namespace {

void checkCaptureRequest(const CaptureRequest& request)
{
    if (request.command.empty())
        refuse({}, "a capture needs a program to run, as in: kernlathe-cli capture -- PROGRAM ARGS");
    if (request.folder.empty() && (request.isTogether || !request.kernels.empty() || !request.launches.empty()))
        refuse({},
               "--kernel, --launches and --together choose the launches to write, so they need a folder: -o FOLDER.");
    if (request.replacement && !request.folder.empty())
        refuse(
            {},
            "--replace and -o cannot be used together: the projects would have one source and the results of another.");
}

class CaptureRun {
public:
    CaptureRun(const CaptureRequest& request, const TaskContext& context, CaptureResult& result)
        : m_request(request), m_context(context), m_result(result), m_report(result.report),
          m_spool(request.folder.empty() ? QDir::tempPath().toStdString() : request.folder)
    {
    }

    void run()
    {
        writeSettings();
        const UserProgram::End end = runProgram();
        m_result.programExit = end.code;
        m_counters = readCounters();
        m_result.replaced = m_counters.replaced;
        SpooledEvents events = readEvents(m_spool.path());
        m_result.listing = std::move(events.listing);
        m_result.listing.launchCount = m_counters.launches;
        judge(end, events);
        if (!m_request.folder.empty())
            writeProjects(events.skipped);
    }

private:
    void writeSettings()
    {
        spool::Settings settings{.keepsLaunches = !m_request.folder.empty(),
                                 .kernels = m_request.kernels,
                                 .launches = m_request.launches,
                                 .isTogether = m_request.isTogether,
                                 .standsBy = m_request.standsBy,
                                 .refusesBinaries = m_request.refusesBinaries,
                                 .limitBytes = m_request.limit.count,
                                 .timeoutMs =
                                     static_cast<uint64_t>(std::min(m_context.options.timeoutSeconds * 1000, 1e12)),
                                 .knownBinaries = cacheFolder() + "/binaries",
                                 .drivers = installedDrivers()};
        if (m_request.replacement)
            settings.replacements = replacementsOf(*m_request.replacement, m_context, m_report);
        writeFile(m_spool.pathOf("settings"), spool::encoded(settings));
        writeFile(m_spool.pathOf("counters"), std::string(sizeof(spool::Counters), '\0'));
    }

    std::vector<std::string> environment() const
    {
        const std::string layer = helperPath("kernlathe-layer.so");
        withErrorPlace({}, "a part of Kernlathe is missing", [&] { return readableSize(layer); });
        std::string vendors;
        if (m_request.attachesAsDriver) {
            std::vector<std::string> drivers = installedDrivers();
            drivers.push_back(layer);
            vendors = m_spool.pathOf(""); // Some loaders need the final slash.
            for (size_t i = 0; i < drivers.size(); ++i)
                writeFile(m_spool.pathOf(fmt::format("{:02}.icd", i)), drivers[i] + "\n");
        }
        std::vector<std::string> entries = environmentForLayer(layer, vendors);
        entries.push_back(spoolEntry());
        // These libraries then build from their sources, whatever their caches hold.
        if (!m_request.folder.empty() || m_request.replacement)
            entries.insert(entries.end(), {"OPENCV_OPENCL_CACHE_ENABLE=0", "PYOPENCL_NO_CACHE=1"});
        return entries;
    }

    spool::Counters readCounters() const
    {
        spool::Counters counters;
        std::ifstream(m_spool.pathOf("counters"), std::ios::binary)
            .read(reinterpret_cast<char*>(&counters), sizeof counters);
        return counters;
    }

    /// All processes of the program have it in their environment.
    std::string spoolEntry() const { return fmt::format("{}={}", spool::folderVariable, m_spool.path()); }

    bool hasLeftOpenClRunning() const
    {
        return std::ranges::any_of(processesWith(spoolEntry()), [&](int id) {
            return !spooledFiles(m_spool.path(), fmt::format("events-{}", id)).empty();
        });
    }

    UserProgram::End runProgram()
    {
        constexpr int pollMs = 10;
        constexpr double graceMs = 1000;
        UserProgram program(
            {m_request.command, m_request.workingFolder, environment(), m_request.printsToErrors, m_request.onOutput});
        std::optional<Stopwatch> sinceStop;
        while (true) {
            const std::optional<UserProgram::End> end = program.wait(pollMs);
            const spool::Counters counters = readCounters();
            // Ctrl+C reaches the program too, which may want to clean up.
            if (m_context.options.stop.stop_requested() && !sinceStop)
                sinceStop.emplace();
            m_hasHung = !end && counters.hungLaunch != 0;
            if (end && !sinceStop)
                return *end;
            if (end || m_hasHung || (sinceStop && sinceStop->ms() > graceMs))
                break;
            // On a terminal, the line would mix with the program's own.
            if (m_request.onOutput)
                m_context.onStage(fmt::format("running, with {} so far", launchesInWords(counters.launches)));
        }
        UserProgram::End end = program.kill();
        std::ranges::for_each(processesWith(spoolEntry()), killProcess);
        return end;
    }

    static std::string launchesInWords(uint64_t count)
    {
        return fmt::format("{} launch{}", count, count == 1 ? "" : "es");
    }

    void remark(Severity severity, std::string sentence)
    {
        m_report.diagnostics.push_back({{}, severity, std::move(sentence)});
    }

    void fail(Status status, const std::string& sentence)
    {
        m_report.status = m_report.status == Status::Ok ? status : m_report.status;
        remark(Severity::Error, sentence);
    }

    std::string unendedLaunch() const
    {
        const std::vector<ListedLaunch>& unended = m_result.listing.unended;
        auto found = std::ranges::find(unended, m_counters.hungLaunch - 1, &ListedLaunch::index);
        found = found != unended.end() ? found : unended.begin();
        return unended.empty() ? ""
                               : fmt::format(" Launch {}, of kernel '{}', had not ended.", found->index, found->kernel);
    }

    void judge(const UserProgram::End& end, const SpooledEvents& events)
    {
        const bool isStopped = m_context.options.stop.stop_requested();
        if (isStopped)
            fail(Status::Cancelled, "the program was stopped." + unendedLaunch());
        for (const std::string& failure : std::set(events.failures.begin(), events.failures.end()))
            fail(Status::BuildFailed, failure);
        if (m_hasHung)
            fail(Status::TimedOut,
                 fmt::format("a launch took more than {:g} s, so the program was killed.{} Allow more with --timeout.",
                             m_context.options.timeoutSeconds, unendedLaunch()));
        else if (!end.signal.empty() && !isStopped)
            fail(Status::Crashed, fmt::format("the program crashed ({}).{}", end.signal, unendedLaunch()));
        else if (end.code != 0 && !isStopped)
            remark(Severity::Warning,
                   fmt::format("the program ended with the exit code {}.{}", end.code, unendedLaunch()));
        if (m_counters.processes == 0)
            remark(Severity::Warning,
                   fmt::format(
                       "the program did not load the capture layer. It may not use OpenCL, or clear its environment{}.",
                       m_request.attachesAsDriver ? "" : ", or have an old loader, for which there is --as-driver"));
        if (m_request.replacement && m_counters.replaced == 0 && m_report.status == Status::Ok)
            fail(Status::BadInput, "no launch ran the edited source: the program did not launch a kernel of the source "
                                   "that was captured.");
        if (m_counters.lostRecords > 0 || events.isDamaged)
            fail(Status::BadInput, events.isDamaged
                                       ? "the list is incomplete, because the program has damaged it."
                                       : fmt::format("the list is incomplete, because '{}' has no more room for it.",
                                                     folderOf(m_spool.path())));
        if (m_counters.launches > limits::listedLaunches)
            remark(Severity::Note, fmt::format("the list has the first {} of {}. The totals count them all.",
                                               limits::listedLaunches, launchesInWords(m_counters.launches)));
        if (!isStopped && !m_hasHung && hasLeftOpenClRunning())
            remark(Severity::Warning,
                   "the program has left a process running, whose further launches are not captured.");
    }

    void writeProjects(const std::vector<spool::Skipped>& skippedByLayer)
    {
        CapturedProjects& projects = m_result.projects;
        for (const spool::Skipped& each : skippedByLayer)
            projects.skipped.push_back({each.index, each.kernel, each.reason});
        if (const auto full = std::ranges::find(skippedByLayer, true, &spool::Skipped::isForLackOfRoom);
            full != skippedByLayer.end())
            fail(Status::BadInput, fmt::format("launch {} is not captured: {}", full->index, full->reason));

        // A stop has ended the program, and what it was doing is still wanted.
        TaskContext context = m_context;
        context.options = m_context.quietOptions();
        context.options.stop = m_context.options.stop.stop_requested() ? std::stop_token() : m_context.options.stop;
        const Snapshots snapshots = readSnapshots(m_spool.path());
        append(m_report.diagnostics, snapshots.warnings);
        ProjectWriter writer(m_request.folder,
                             fmt::format("'{}'", std::filesystem::path(m_request.command[0]).filename().string()),
                             context);
        for (const CapturedLaunch& each : snapshots.others)
            writer.write({&each, 1}, projects, m_report);
        const std::span chosen(snapshots.chosen);
        for (size_t i = 0, count = m_request.isTogether ? chosen.size() : 1; i < chosen.size(); i += count)
            writer.write(chosen.subspan(i, count), projects, m_report);
        sumUpProjects();
    }

    /// Nothing waited for that launch, so one that was queued behind it may be the one that failed.
    std::string suspectsFrom(uint64_t first) const
    {
        const std::vector<ListedLaunch>& all = m_result.listing.launches;
        const uint64_t last = std::min(all.empty() ? first : all.back().index, first + spool::mostProjects - 1);
        return last > first ? fmt::format("{}-{}", first, last) : std::to_string(first);
    }

    void sumUpProjects()
    {
        CapturedProjects& projects = m_result.projects;
        for (const ListedLaunch& each : m_result.listing.unended) {
            if (m_result.programExit != 0 && !projects.pathOfLaunch.contains(each.index) &&
                std::ranges::count(projects.skipped, each.index, &SkippedLaunch::index) == 0)
                projects.skipped.push_back(
                    {each.index, each.kernel,
                     "it was not seen to end, and has no standby snapshot. Capture it with --launches " +
                         suspectsFrom(each.index) + "."});
        }
        std::ranges::sort(projects.paths);
        std::ranges::stable_sort(projects.skipped, {}, &SkippedLaunch::index);
        for (ListedLaunch& each : m_result.listing.launches) {
            if (const auto found = projects.pathOfLaunch.find(each.index); found != projects.pathOfLaunch.end())
                each.project = found->second;
        }
        if (!projects.paths.empty())
            remark(Severity::Note,
                   "the projects hold the program's sources and data. Look at them before you pass them on.");
        if (m_counters.chosen == 0 && m_counters.launches > 0)
            remark(Severity::Warning,
                   fmt::format(
                       "none of the {} was chosen. They count from 0, and a pattern must match a kernel's whole name.",
                       launchesInWords(m_counters.launches)));
    }

    const CaptureRequest& m_request;
    const TaskContext& m_context;
    CaptureResult& m_result;
    Report& m_report;
    HiddenFolder m_spool;
    spool::Counters m_counters;
    bool m_hasHung = false;
};

} // namespace

CaptureResult runTask(const CaptureRequest& request, const TaskContext& context)
{
    CaptureResult result;
    Report outer;
    reporting(outer, [&] {
        checkCaptureRequest(request);
        CaptureRun(request, context, result).run();
    });
    result.report.status = std::max(result.report.status, outer.status);
    append(result.report.diagnostics, outer.diagnostics);
    return result;
}

std::vector<spool::LaunchRange> parseLaunchRanges(std::string_view text)
{
    std::vector<spool::LaunchRange> ranges;
    const auto indexOf = [](std::string_view word) {
        return parseNumber(trimmed(word)).value_or(Number::ofSigned(-1)).asCount();
    };
    for (const std::string_view part : split(text, ",")) {
        const std::string_view end = part.substr(part.find('-') + 1);
        const std::optional<uint64_t> first = indexOf(part.substr(0, part.find('-')));
        const std::optional<uint64_t> last = trimmed(end).empty() ? UINT64_MAX : indexOf(end);
        if (!first || !last || *last < *first) {
            ranges.clear();
            break;
        }
        ranges.push_back({*first, *last});
    }
    if (ranges.empty())
        refuse({}, "launches are chosen by their indices from 0, as in 3, 3-7 or 3,9-12, and not as '{}'.",
               excerpt(text));
    return ranges;
}

} // namespace kernlathe
