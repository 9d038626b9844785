#include "core/tasks/run/Run.h"

#include "app/cli/Command.h"
#include "app/cli/DeviceFlags.h"
#include "app/cli/ProjectFlags.h"
#include "app/cli/Reports.h"
#include "core/base/Files.h"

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
        flags.addSwitch("--show-source", m_showsSource, "Print the text that the driver got, after all workarounds");
        flags.addUntuned(options);
    }

    Status run(const TaskContext& context, Console& console) override
    {
        console.json = toJson(RunResult{});
        readableSize(m_project.path);
        m_request.project = m_project.load();
        m_request.device = m_device.open(context, console);
        m_request.saveAs = byName(m_project.outputs);
        const RunResult result = m_project.inferAndRun(m_request, m_request.device, context, console);
        const Report& report = result.report;
        showRemarks(report, console);
        if (m_showsSource && report.source) {
            console.json["source"] = *report.source;
            console.say(*report.source);
        }
        if (!report.finished())
            return report.status;

        const Timings& ms = report.timings;
        console.say(fmt::format(
            "Ran on {} in {:.3f} ms: upload {:.3f} ms, kernel {:.3f} ms, download {:.3f} ms. The build took {:.0f} ms.",
            report.device, ms.totalMs, ms.uploadMs, ms.kernelMs, ms.downloadMs, ms.buildMs));
        console.say(fmt::format("Uploaded {}, downloaded {}.", toString(Bytes{report.bytesUploaded}),
                                toString(Bytes{report.bytesDownloaded})));
        showMetExpectations(result.metExpectations, console);
        for (const Assignment& output : m_project.outputs)
            console.say(fmt::format("Wrote {} ({}) to {}", output.name, toString(report.outputs.at(output.name).shape),
                                    output.value));
        return report.status;
    }

private:
    DeviceFlags m_device;
    ProjectFlags m_project;
    RunRequest m_request;
    bool m_showsSource = false;
};

} // namespace

std::unique_ptr<Command> makeRunCommand()
{
    return std::make_unique<RunCommand>();
}

} // namespace kernlathe::cli
