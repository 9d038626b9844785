#include "core/tasks/export/Export.h"

#include "app/cli/Command.h"
#include "app/cli/DeviceFlags.h"
#include "app/cli/ProjectFlags.h"
#include "app/cli/Reports.h"
#include "core/base/Text.h"

#include <fmt/core.h>

namespace kernlathe::cli {
namespace {

class ExportCommand final : public Command {
public:
    ExportCommand() : Command("export", "Write a standalone host program in C++ or Python") {}

    void addFlags(Flags& flags) override
    {
        m_device.addTo(flags, options);
        m_project.addWithLaunchTo(flags);
        flags.addChoice("--to", {"cpp", "python"}, m_language, "The language");
        flags.require("--to");
        flags.addText("-o,--output", "TEXT", m_request.folder, "The folder to write");
        flags.require("--output");
        flags.addSwitch("--force", m_request.overwrites, "Replace files that exist");
        flags.addUntuned(options);
    }

    Status run(const TaskContext& context, Console& console) override
    {
        console.json = toJson(ExportResult{});
        m_request.project = m_project.load();
        m_request.device = m_device.open(context, console);
        m_request.language = m_language == "python" ? HostLanguage::Python : HostLanguage::Cpp;
        const ExportResult result = m_project.inferAndRun(m_request, m_request.device, context, console);
        showRemarks(result.report, console);
        if (result.report.status == Status::Ok)
            console.say(fmt::format("Wrote {} to {}", joined(result.files), m_request.folder));
        return result.report.status;
    }

private:
    DeviceFlags m_device;
    ProjectFlags m_project;
    ExportRequest m_request;
    std::string m_language;
};

} // namespace

std::unique_ptr<Command> makeExportCommand()
{
    return std::make_unique<ExportCommand>();
}

} // namespace kernlathe::cli
