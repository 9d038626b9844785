#include "core/tasks/run/Run.h"

#include "app/cli/Command.h"
#include "app/cli/DeviceFlags.h"
#include "app/cli/ProjectFlags.h"
#include "app/cli/Reports.h"
#include "core/base/Files.h"
#include "core/base/Text.h"
#include "core/tasks/run/PrintedData.h"

#include <fmt/core.h>

namespace kernlathe::cli {
namespace {

class RunCommand final : public Command {
public:
    RunCommand() : Command("run", "Build, run, check expectations, write outputs and print timings") {}

    void addFlags(Flags& flags) override
    {
        m_device.addTo(flags, options);
        m_project.addWithLaunchTo(flags);
        flags.addAssignments("--out", "NAME=FILE", m_project.outputs, "Save data, in the format of the file's ending");
        flags.addTexts("--print", "NAME", m_request.printed, "Print data, or its start and a summary if it is long");
        flags.addAssignments("--diff", "NAME=FILE", m_distances, "Save how far each number is from its expectation");
        flags.addCount("--stop-after", m_lastLaunch, 0, UINT64_MAX, "End after this launch, counted from 0");
        flags.noteUse("--stop-after", m_stopsEarly);
        flags.addCount("--frames", m_request.frames, 1, UINT64_MAX,
                       "Play this many frames; outputs are those of the last");
        flags.addAssignments("--out-frames", "NAME=FILE", m_frameFiles,
                             "Save data after each frame, as FILE with a number");
        flags.addSwitch("--show-source", m_showsSource, "Print the text that the driver got, after all workarounds");
        flags.addUntuned(options);
        flags.addStreaming(options);
    }

    Status run(const TaskContext& context, Console& console) override
    {
        console.json = toJson(RunResult{});
        readableSize(m_project.path);
        m_request.project = m_project.load();
        m_request.device = m_device.open(context, console);
        m_request.saveAs = byName(m_project.outputs);
        m_request.saveFrames = byName(m_frameFiles);
        m_request.saveDistances = byName(m_distances);
        m_request.stopAfter = m_stopsEarly ? std::optional(m_lastLaunch) : std::nullopt;
        const RunResult result = m_project.inferAndRun(m_request, m_request.device, context, console);
        const Report& report = result.report;
        showRemarks(report, console);
        if (m_showsSource && report.source) {
            console.json["source"] = *report.source;
            console.say(*report.source);
        }
        if (!report.finished())
            return report.status;

        for (const auto& [data, array] : result.printed)
            console.say(printedText(data, array));
        if (m_request.frames > 1)
            console.say(
                fmt::format("Played {}. The times are those of all together.", counted(result.frames, "frame")));
        if (result.frames < m_request.frames)
            return report.status;
        if (m_stopsEarly)
            console.say(fmt::format("Stopped after launch {}, of kernel '{}'. No expectation was checked.",
                                    m_lastLaunch, report.lastKernel));
        const Timings& ms = report.timings;
        console.say(fmt::format(
            "Ran on {} in {:.3f} ms: upload {:.3f} ms, kernel {:.3f} ms, download {:.3f} ms. The build took {:.0f} ms.",
            report.deviceTitle(), ms.totalMs, ms.uploadMs, ms.kernelMs, ms.downloadMs, ms.buildMs));
        console.say(fmt::format("Uploaded {}, downloaded {}.", toString(Bytes{report.bytesUploaded}),
                                toString(Bytes{report.bytesDownloaded})));
        if (const NetworkUse& network = report.network; !report.host.empty())
            console.say(fmt::format("The network took {:.3f} ms more: sent {}, received {}.", network.ms,
                                    toString(Bytes{network.bytesSent}), toString(Bytes{network.bytesReceived})));
        showMetExpectations(result.metExpectations, console);
        for (const Assignment& output : m_project.outputs)
            console.say(fmt::format("Wrote {} ({}) to {}", output.name, toString(report.outputs.at(output.name).shape),
                                    output.value));
        for (const auto& [data, path] : m_frameFiles)
            console.say(fmt::format("Wrote the frames of {}, from {} to {}", data, numberedPath(path, 0),
                                    numberedPath(path, result.frames - 1)));
        for (const auto& [data, path] : m_distances)
            console.say(fmt::format("Wrote the differences of {} to {}", data, path));
        return report.status;
    }

private:
    DeviceFlags m_device;
    ProjectFlags m_project;
    RunRequest m_request;
    Assignments m_frameFiles;
    Assignments m_distances;
    uint64_t m_lastLaunch = 0;
    bool m_stopsEarly = false;
    bool m_showsSource = false;
};

} // namespace

std::unique_ptr<Command> makeRunCommand()
{
    return std::make_unique<RunCommand>();
}

} // namespace kernlathe::cli
