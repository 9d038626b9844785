#include "app/cli/Commands.h"
#include "core/model/Files.h"
#include "core/model/Refuse.h"
#include "core/model/Text.h"
#include "core/toml/Toml.h"

namespace kernlathe::cli {
namespace {

void putInJson(const Report& report, Json& json)
{
    const Timings& ms = report.timings;
    json["device"] = report.device;
    json["workarounds"] = Json::array();
    json["printed"] = report.printed;
    json["timings"] = {{"build_ms", ms.buildMs},
                       {"upload_ms", ms.uploadMs},
                       {"kernel_ms", ms.kernelMs},
                       {"download_ms", ms.downloadMs},
                       {"total_ms", ms.totalMs}};
    json["bytes_uploaded"] = report.bytesUploaded;
    json["bytes_downloaded"] = report.bytesDownloaded;
    json["launches"] = report.launches;
    json["build_log"] = report.buildLog;
    json["memory"] = Json::array();
    for (const Placement& placement : report.placements)
        json["memory"].push_back({{"name", placement.name},
                                  {"mode", memoryModeNames.at(static_cast<size_t>(placement.mode))},
                                  {"window_bytes", placement.window.count}});
}

} // namespace

void showWorkarounds(const Report& report, Console& console)
{
    Json& all = console.json["workarounds"] = Json::array();
    for (const WorkaroundUse& use : report.workarounds) {
        all.push_back({{"id", idOf(use.which)}, {"reason", use.reason}});
        console.say(fmt::format("Workaround {}, because {}", idOf(use.which), use.reason));
    }
}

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
        report = runner.run(project, device, request, options.control);
        report.timings.buildMs += earlierBuildMs;
    }
    putInJson(report, console.json);
    if (const std::string_view printed = report.printed; !printed.empty())
        console.say(printed.substr(0, printed.size() - (printed.ends_with('\n') ? 1 : 0)));
    console.report(report.diagnostics);
    showWorkarounds(report, console);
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
    for (const Assignment& output : options.outputs)
        console.say(fmt::format("Wrote {} ({}) to {}", output.name, toString(report.outputs.at(output.name).shape),
                                output.value));
    return report.status;
}

} // namespace kernlathe::cli
