#include "core/tasks/export/Export.h"

#include "app/cli/Commands.h"
#include "core/base/Text.h"

namespace kernlathe::cli {

Status exportHost(const Options& options, Runner& runner, Console& console)
{
    console.json = {{"files", Json::array()}, {"workarounds", Json::array()}};
    Project project = projectOf(options);
    const Device device = chosenDevice(options, runner, console);
    console.json["device"] = device.name;
    Exported exported{infer(project, options, device, runner, console)};
    if (exported.report.status == Status::Ok) {
        const HostLanguage language = options.target == "python" ? HostLanguage::Python : HostLanguage::Cpp;
        exported = exportProject(project, device, {language, options.outputPath, options.overwrites}, runner,
                                 options.runOptions);
    }
    showRemarks(exported.report, console);
    console.json["files"] = exported.files;
    if (exported.report.status == Status::Ok)
        console.say(fmt::format("Wrote {} to {}", joined(exported.files), options.outputPath));
    return exported.report.status;
}

} // namespace kernlathe::cli
