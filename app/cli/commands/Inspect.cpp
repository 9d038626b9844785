#include "app/cli/Commands.h"
#include "core/base/Text.h"

#include <fmt/core.h>

namespace kernlathe::cli {
namespace {

std::string_view accessName(Access access)
{
    static constexpr std::array names{"none", "read", "write", "read-write"};
    return names.at(static_cast<size_t>(access));
}

Json showKernel(const Kernel& kernel, Console& console)
{
    console.say(fmt::format("kernel {}", kernel.name));
    Json parameters = Json::array();
    for (const Parameter& parameter : kernel.parameters) {
        parameters.push_back(
            {{"name", parameter.name}, {"type", parameter.spelling}, {"space", nameOf(parameter.space)}});
        if (parameter.takesData())
            parameters.back()["access"] = accessName(parameter.access);
        const std::string line =
            fmt::format("{:<16} {:<8} {:<18} {}", parameter.name, nameOf(parameter.space), parameter.spelling,
                        parameter.takesData() ? accessName(parameter.access) : "");
        console.say(fmt::format("    {}", trimmed(line)));
    }
    return {{"name", kernel.name}, {"params", parameters}};
}

Json showRecord(const Type& record, const std::string& name, Console& console)
{
    console.say(fmt::format("{} {}: {}, aligned to {}", record.kind == Type::Kind::Union ? "union" : "struct", name,
                            counted(record.size, "byte"), record.align));
    uint64_t end = 0;
    const auto padTo = [&](uint64_t offset) {
        if (offset > end)
            console.say(fmt::format(" {:>5}  ({} of padding)", end, counted(offset - end, "byte")));
    };
    Json fields = Json::array();
    for (const Field& field : record.fields) {
        padTo(field.offset);
        console.say(fmt::format(" {:>5}  {:<16} {:<18} {}", field.offset, field.name, field.type.name,
                                counted(field.type.size, "byte")));
        end = std::max(end, field.offset + field.type.size);
        fields.push_back(
            {{"name", field.name}, {"type", field.type.name}, {"offset", field.offset}, {"size", field.type.size}});
    }
    padTo(record.size);
    return {{"name", name}, {"size", record.size}, {"align", record.align}, {"fields", fields}};
}

} // namespace

Status inspect(const Options& options, Runner& runner, Console& console)
{
    console.json = {{"kernels", Json::array()}, {"structs", Json::array()}};
    Project project = projectOf(options);
    OutlineRequest request;
    request.mayBuild = !options.device.empty();
    if (request.mayBuild)
        request.device = chosenDevice(options, runner, console);
    const Outline outline = runner.outline(project, request, options.runOptions);
    console.report(outline.report.diagnostics);
    if (!outline.program)
        return outline.report.status;

    for (const Kernel& kernel : outline.program->kernels)
        console.json["kernels"].push_back(showKernel(kernel, console));
    for (const auto& [spelling, type] : outline.program->types) {
        const std::string name = spelling.substr(spelling.find(' ') + 1);
        // `typedef struct Body {...} Body` is one struct.
        if (type.isRecord() && (name == spelling || !outline.program->types.contains(name)))
            console.json["structs"].push_back(showRecord(type, name, console));
    }
    if (outline.program->kernels.empty() && outline.report.status == Status::Ok)
        console.report({{{options.paths.at(0)}, Severity::Warning, outline.program->whyNoKernels()}});
    return outline.report.status;
}

} // namespace kernlathe::cli
