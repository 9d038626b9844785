#include "core/tasks/import/Import.h"

#include "app/cli/Command.h"
#include "app/cli/Reports.h"

namespace kernlathe::cli {
namespace {

class ImportCommand final : public Command {
public:
    ImportCommand() : Command("import", "Make projects of the Intercept Layer's captures") {}

    void addFlags(Flags& flags) override
    {
        flags.addText("PATH", "TEXT", m_request.path, "A folder Enqueue_N_KERNEL, or one that holds such folders");
        flags.require("PATH");
        flags.addText("-o,--output", "TEXT", m_request.folder, "The folder for the projects");
        flags.require("--output");
    }

    Status run(const TaskContext& context, Console& console) override
    {
        const ImportResult result = runTask(m_request, context);
        console.json = toJson(result);
        console.report(result.report.diagnostics);
        if (!result.projects.paths.empty())
            sayProjects(result.projects, console);
        return result.report.status;
    }

private:
    ImportRequest m_request;
};

} // namespace

std::unique_ptr<Command> makeImportCommand()
{
    return std::make_unique<ImportCommand>();
}

} // namespace kernlathe::cli
