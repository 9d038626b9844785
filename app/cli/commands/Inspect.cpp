#include "core/tasks/inspect/Inspect.h"

#include "app/cli/Command.h"
#include "app/cli/DeviceFlags.h"
#include "app/cli/ProjectFlags.h"
#include "core/base/Text.h"

#include <fmt/core.h>

namespace kernlathe::cli {
namespace {

void sayKernel(const Kernel& kernel, Console& console)
{
    console.say(fmt::format("kernel {}", kernel.name));
    for (const Parameter& parameter : kernel.parameters) {
        const std::string line =
            fmt::format("{:<16} {:<8} {:<18} {}", parameter.name, nameOf(parameter.space), parameter.spelling,
                        parameter.takesData() ? accessName(parameter.access) : "");
        console.say(fmt::format("    {}", trimmed(line)));
    }
}

void sayRecord(const Type& record, Console& console)
{
    console.say(fmt::format("{} {}: {}, aligned to {}", record.kind == Type::Kind::Union ? "union" : "struct",
                            record.name, counted(record.size, "byte"), record.align));
    uint64_t end = 0;
    const auto padTo = [&](uint64_t offset) {
        if (offset > end)
            console.say(fmt::format(" {:>5}  ({} of padding)", end, counted(offset - end, "byte")));
    };
    for (const Field& field : record.fields) {
        padTo(field.offset);
        console.say(fmt::format(" {:>5}  {:<16} {:<18} {}", field.offset, field.name, field.type.name,
                                counted(field.type.size, "byte")));
        end = std::max(end, field.offset + field.type.size);
    }
    padTo(record.size);
}

class InspectCommand final : public Command {
public:
    InspectCommand() : Command("inspect", "Show kernels, parameters, struct layouts and errors; needs no device") {}

    void addFlags(Flags& flags) override
    {
        m_device.addTo(flags, options);
        m_project.addTo(flags);
    }

    Status run(const TaskContext& context, Console& console) override
    {
        console.json = toJson(InspectResult{});
        InspectRequest request{m_project.load()};
        if (!m_device.wanted.empty() || !options.hosts.empty())
            request.device = m_device.open(context, console);
        const InspectResult result = runTask(request, context);
        console.json = toJson(result);
        console.report(result.report.diagnostics);
        for (const Kernel& kernel : result.kernels)
            sayKernel(kernel, console);
        for (const Type& record : result.records)
            sayRecord(record, console);
        return result.report.status;
    }

private:
    DeviceFlags m_device;
    ProjectFlags m_project;
};

} // namespace

std::unique_ptr<Command> makeInspectCommand()
{
    return std::make_unique<InspectCommand>();
}

} // namespace kernlathe::cli
