#include "app/cli/Commands.h"
#include "core/base/FileWriter.h"
#include "core/base/Text.h"

#include <fmt/core.h>

namespace kernlathe::cli {

Status compile(const Options& options, Runner& runner, Console& console)
{
    const Project project = projectOf(options);
    Device device = options.device.empty() ? typicalDevice() : chosenDevice(options, runner, console);
    device.addressBits = options.target.ends_with("64") ? 64 : 32;
    const Code::Form form = options.target.starts_with("spirv") ? Code::Form::Spirv : Code::Form::Spir;
    const CompiledBinary offline = runner.compileOffline(project, device, form, options.runOptions);
    console.report(offline.report.diagnostics);
    if (offline.report.status != Status::Ok)
        return offline.report.status;

    outputCheckOf(project, offline.program.get()).addOutput(options.outputPath);
    writeFile(options.outputPath, offline.bytes);
    showWorkarounds(offline.report, console);
    const std::vector<std::string> kernels = namesOf(offline.program->kernels);
    console.json.update({{"output", options.outputPath},
                         {"target", options.target},
                         {"bytes", offline.bytes.size()},
                         {"kernels", kernels}});
    console.say(fmt::format("Wrote {}-bit {} with {} to {}", device.addressBits, nameOf(form),
                            counted(kernels.size(), "kernel"), options.outputPath));
    return Status::Ok;
}

} // namespace kernlathe::cli
