#include "core/tasks/inspect/Inspect.h"

#include "core/tasks/ReportJson.h"

namespace kernlathe {

namespace {

Json kernelJson(const Kernel& kernel)
{
    Json parameters = Json::array();
    for (const Parameter& parameter : kernel.parameters) {
        parameters.push_back(
            {{"name", parameter.name}, {"type", parameter.spelling}, {"space", nameOf(parameter.space)}});
        if (parameter.takesData())
            parameters.back()["access"] = accessName(parameter.access);
    }
    return {{"name", kernel.name}, {"params", parameters}};
}

Json recordJson(const Type& record)
{
    Json fields = Json::array();
    for (const Field& field : record.fields)
        fields.push_back(
            {{"name", field.name}, {"type", field.type.name}, {"offset", field.offset}, {"size", field.type.size}});
    return {{"name", record.name}, {"size", record.size}, {"align", record.align}, {"fields", fields}};
}

} // namespace

InspectResult runTask(const InspectRequest& request, const TaskContext& context)
{
    Project project = request.project;
    Outline outline = context.projects.outline(project, {request.device, request.device.has_value()}, context.options);
    InspectResult result{std::move(outline.report)};
    if (!outline.program)
        return result;
    const Program& program = *outline.program;
    result.kernels = program.kernels;
    for (const auto& [spelling, type] : program.types) {
        const std::string name = spelling.substr(spelling.find(' ') + 1);
        // `typedef struct Body {...} Body` is one struct.
        if (type.isRecord() && (name == spelling || !program.types.contains(name)))
            result.records.emplace_back(type).name = name;
    }
    if (program.kernels.empty() && result.report.status == Status::Ok) {
        const bool isBare = project.path.empty() && !program.sources.files.empty();
        result.report.diagnostics.push_back(
            {{isBare ? program.sources.files[0] : project.path}, Severity::Warning, program.whyNoKernels()});
    }
    return result;
}

Json toJson(const InspectResult& result)
{
    Json json{{"kernels", Json::array()}, {"structs", Json::array()}};
    for (const Kernel& kernel : result.kernels)
        json["kernels"].push_back(kernelJson(kernel));
    for (const Type& record : result.records)
        json["structs"].push_back(recordJson(record));
    return taskJson(result.report, json);
}

std::string_view accessName(Access access)
{
    static constexpr std::array names{"none", "read", "write", "read-write"};
    return names.at(static_cast<size_t>(access));
}

} // namespace kernlathe
