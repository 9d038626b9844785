#include "core/tasks/run/Run.h"

#include "core/base/FileWriter.h"
#include "core/base/Limits.h"
#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/statistics/Statistics.h"
#include "core/tasks/ReportJson.h"
#include "core/tasks/run/PrintedData.h"

#include <filesystem>

namespace kernlathe {
namespace {

/// `last` with the times, the traffic and the remarks of the frames before it.
Report withEarlierFrames(Report earlier, Report last)
{
    constexpr size_t mostPrinted = 16 * limits::MiB;
    for (double Timings::* time : {&Timings::buildMs, &Timings::uploadMs, &Timings::kernelMs, &Timings::downloadMs,
                                   &Timings::totalMs, &Timings::firstLaunchMs})
        last.timings.*time += earlier.timings.*time;
    for (uint64_t Report::* count : {&Report::bytesUploaded, &Report::bytesDownloaded, &Report::bytesPinned,
                                     &Report::streamedPieces, &Report::launches})
        last.*count += earlier.*count;
    last.network += earlier.network;
    if (const size_t before = earlier.printed.size(); before <= mostPrinted) {
        earlier.printed += last.printed;
        if (before > 0 && earlier.printed.size() > mostPrinted)
            earlier.printed += "\n[What later frames printed is left out.]\n";
    }
    last.printed = std::move(earlier.printed);
    merge(earlier.diagnostics, last.diagnostics);
    last.diagnostics = std::move(earlier.diagnostics);
    last.use(earlier.workarounds);
    last.rebuilt = last.rebuilt || earlier.rebuilt;
    return last;
}

Diagnostics warningsOfUnwritten(const Plan& plan, const FilesByData& saved)
{
    Diagnostics warnings;
    const std::vector<Usage> usage = saved.empty() ? std::vector<Usage>() : usageOf(plan);
    for (size_t i = 0; i < usage.size(); ++i) {
        const Data& data = plan.data[i];
        if (saved.contains(data.name) && !writes(usage[i].access) && !data.initial && !data.isResumed)
            warnings.push_back({data.place, Severity::Warning,
                                fmt::format("no step writes '{}', so it is saved as zeros.", data.name)});
    }
    return warnings;
}

class FrameLoop {
public:
    FrameLoop(const RunRequest& request, const TaskContext& context, bool keepsCopies)
        : m_request(request), m_context(context), m_keepsCopies(keepsCopies)
    {
    }

    RunResult run()
    {
        m_result.next = m_request.start;
        while (m_result.frames < m_request.frames && m_result.report.status == Status::Ok) {
            if (m_request.frames > 1)
                m_context.onStage(fmt::format("playing frame {} of {}", m_result.frames + 1, m_request.frames));
            // The outputs' memory can only be used again once nothing points to it.
            m_result.report.outputs.clear();
            Report report;
            reporting(report, [&] { runFrame(report); });
            m_result.report = withEarlierFrames(std::move(m_result.report), std::move(report));
        }
        return std::move(m_result);
    }

private:
    bool isLast() const { return m_result.frames + 1 == m_request.frames; }

    Wanted wanted() const
    {
        Wanted wanted = isLast() ? m_request.wanted : Wanted{};
        for (const auto& [name, path] : m_request.saveFrames)
            wanted.names.insert(name);
        for (const auto& [name, path] : m_request.saveAs) {
            if (isLast())
                wanted.names.insert(name);
        }
        if (isLast())
            wanted.names.insert(m_request.printed.begin(), m_request.printed.end());
        return wanted;
    }

    /// Before any launch, for the files of all frames.
    void checkPaths(const Job& job) const
    {
        const Project& project = m_request.project;
        for (const std::string& name : m_request.printed)
            dataNamed(project, name);
        if (m_request.saveAs.empty() && m_request.saveFrames.empty() && m_request.saveDistances.empty())
            return;
        OutputCheck check = outputCheckOf(project, job.program.get());
        const auto add = [&](const std::string& name, const std::string& path, const std::string& mayReplace) {
            check.addOutput(path, mayReplace);
            checkWritable(path, findNamed(job.plan.data, dataNamed(project, name).name)->shape);
        };
        for (const auto& [name, path] : m_request.saveAs)
            add(name, path, name);
        for (const auto& [name, path] : m_request.saveDistances) {
            add(name, path, "");
            if (!project.root.find(Path{key::expect, name}) || m_request.stopAfter)
                refuse({}, "'{}' is not held to an expectation in this run, so it has no differences to save.", name);
        }
        if (!m_request.saveFrames.empty() && m_request.frames > limits::savedFrames)
            refuse({}, "{} frames cannot be saved; the limit is {}.", m_request.frames, limits::savedFrames);
        for (const auto& [name, path] : m_request.saveFrames) {
            add(name, numberedPath(path, m_request.start.frame), "");
            for (uint64_t frame = 1; frame < m_request.frames; ++frame)
                check.addOutput(numberedPath(path, m_request.start.frame + frame));
        }
    }

    void runFrame(Report& report)
    {
        Project project = m_request.project;
        if (!isLast())
            project.root.erase({key::expect});
        Frame frame(std::move(project), m_request.device, wanted(), m_result.next, m_keepsCopies, m_context, report);
        if (m_result.frames == 0)
            checkPaths(frame.job());
        if (isLast() && m_request.stopAfter)
            frame.stopAfter(*m_request.stopAfter);
        for (const Data& data : frame.job().plan.data) {
            if (isLast() && m_request.project.relay && data.result)
                m_request.project.relay->follow(data.name, data.result);
        }
        report = withPreparation(report, frame.run());
        if (!report.finished())
            return;
        if (isLast() && m_request.stopAfter >= report.wholeLaunches)
            refuse({}, "the run cannot stop after launch {}: it has {} launches, which are counted from 0.",
                   m_request.stopAfter.value_or(0), report.wholeLaunches);

        std::vector<Output> outputs;
        for (const auto& [name, path] : m_request.saveFrames)
            outputs.push_back({numberedPath(path, m_result.next.frame), report.outputs.at(name)});
        if (isLast())
            finish(frame.job(), report, outputs);
        else if (report.status != Status::Ok)
            noteEarlyEnd(report);
        if (!outputs.empty())
            append(report.diagnostics, writeOutputs(outputs));
        m_result.next = frame.next();
        ++m_result.frames;
    }

    void noteEarlyEnd(Report& report) const
    {
        report.diagnostics.push_back(
            {{},
             Severity::Note,
             fmt::format("that was in frame {}, so the later frames were not played.", m_result.next.frame)});
    }

    void finish(const Job& job, Report& report, std::vector<Output>& outputs)
    {
        for (const auto& [name, path] : m_request.saveAs)
            outputs.push_back({path, report.outputs.at(name)});
        append(report.diagnostics, warningsOfUnwritten(job.plan, m_request.saveAs));
        for (const std::string& name : m_request.printed)
            m_result.printed[name] = report.outputs.at(name);
        for (const Expectation& expectation : job.expectations) {
            const Array& actual = report.outputs.at(expectation.data);
            if (const auto path = m_request.saveDistances.find(expectation.data); path != m_request.saveDistances.end())
                outputs.push_back({path->second, greatestDistances(actual, {&expectation.wanted})});
            if (report.status != Status::Mismatch)
                continue;
            if (Difference found = differenceOf(expectation, *actual.memory, m_context.options.stop);
                found.elements > 0)
                m_result.mismatches[expectation.data] = std::move(found);
        }
    }

    const RunRequest& m_request;
    const TaskContext& m_context;
    bool m_keepsCopies;
    RunResult m_result;
};

} // namespace

RunResult runTask(const RunRequest& request, const TaskContext& context)
{
    RunResult result = FrameLoop(request, context, request.keepsCopies).run();
    // A workaround has given the device a new context. The frames are the same the second time.
    if (result.report.cause.lacksState && !request.keepsCopies)
        result = FrameLoop(request, context, true).run();
    if (!request.stopAfter)
        result.metExpectations = metExpectations(request.project, result.report.status);
    // A project that plays would fill the log.
    if (request.start.frame == 0 || result.report.status != Status::Ok)
        logReport(result.report);
    return result;
}

Json toJson(const RunResult& result)
{
    Json more{{"expectations_met", result.metExpectations}, {"frames", result.frames}, {"mismatches", Json::array()}};
    for (const auto& [name, found] : result.mismatches)
        more["mismatches"].push_back(
            {{"data", name}, {"count", found.elements}, {"from", found.boxFrom}, {"to", found.boxTo}});
    for (const auto& [name, array] : result.printed) {
        more["printed_data"][name] = elementsAsJson(array);
        more["printed_summary"][name] = summaryAsJson(array);
    }
    return taskJson(result.report, runJson(result.report, more));
}

std::string numberedPath(const std::string& path, uint64_t frame)
{
    const std::string ending = std::filesystem::path(path).extension();
    return fmt::format("{}-{:04}{}", path.substr(0, path.size() - ending.size()), frame, ending);
}

} // namespace kernlathe
