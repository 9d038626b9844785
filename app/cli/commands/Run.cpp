#include "app/cli/Commands.h"
#include "core/base/Files.h"
#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/toml/Toml.h"

namespace kernlathe::cli {

Status run(const Options& options, Runner& runner, Console& console)
{
    putInJson({}, console.json);
    readableSize(options.paths.at(0));
    Project project = projectOf(options);
    const Device device = chosenDevice(options, runner, console);
    Report report = infer(project, options, device, runner, console);
    if (report.status == Status::Ok) {
        RunRequest request;
        for (const Assignment& output : options.outputs)
            request.saveAs[output.name] = output.value;
        const double earlierBuildMs = report.timings.buildMs;
        report = runner.run(project, device, request, options.runOptions);
        report.timings.buildMs += earlierBuildMs;
    }
    putInJson(report, console.json);
    showRemarks(report, console);
    if (options.showsSource && report.source) {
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
    showExpectations(project, report.status, console);
    for (const Assignment& output : options.outputs)
        console.say(fmt::format("Wrote {} ({}) to {}", output.name, toString(report.outputs.at(output.name).shape),
                                output.value));
    return report.status;
}

} // namespace kernlathe::cli
