#include "core/tasks/compile/Compile.h"

#include "app/cli/Command.h"
#include "app/cli/DeviceFlags.h"
#include "app/cli/ProjectFlags.h"
#include "app/cli/Reports.h"
#include "core/base/Text.h"

#include <fmt/core.h>

namespace kernlathe::cli {
namespace {

class CompileCommand final : public Command {
public:
    CompileCommand() : Command("compile", "Compile to SPIR or SPIR-V; needs no device") {}

    void addFlags(Flags& flags) override
    {
        m_device.addTo(flags, options);
        m_project.addTo(flags);
        flags.addChoice("--target", {"spir", "spir64", "spirv32", "spirv64"}, m_target,
                        "The form and the address width");
        flags.require("--target");
        flags.addText("-o,--output", "TEXT", m_request.path, "The file to write");
        flags.require("--output");
    }

    Status run(const TaskContext& context, Console& console) override
    {
        m_request.project = m_project.load();
        m_request.device =
            m_device.wanted.empty() && options.hosts.empty() ? typicalDevice() : m_device.open(context, console);
        m_request.device.addressBits = m_target.ends_with("64") ? 64 : 32;
        m_request.form = m_target.starts_with("spirv") ? Code::Form::Spirv : Code::Form::Spir;
        const CompileResult result = runTask(m_request, context);
        console.json = toJson(result);
        console.report(result.report.diagnostics);
        if (result.report.status != Status::Ok)
            return result.report.status;
        showWorkarounds(result.report, console);
        console.say(fmt::format("Wrote {}-bit {} with {} to {}", m_request.device.addressBits, nameOf(m_request.form),
                                counted(result.binary.kernels.size(), "kernel"), m_request.path));
        return Status::Ok;
    }

private:
    DeviceFlags m_device;
    ProjectFlags m_project;
    CompileRequest m_request;
    std::string m_target;
};

} // namespace

std::unique_ptr<Command> makeCompileCommand()
{
    return std::make_unique<CompileCommand>();
}

} // namespace kernlathe::cli
