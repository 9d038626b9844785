#include "core/compat/Layouts.h"

#include "core/compat/ProbePlans.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernlathe {
namespace {

/// Gives each size and offset in a type, with the expression that finds it on the device.
using LayoutVisit = std::function<void(uint64_t& number, const std::string& expression)>;

/// `object` is an expression of that type. The fields of a member without a name count as its parent's.
void visitLayout(Type& type, const std::string& object, const LayoutVisit& visit)
{
    visit(type.size, fmt::format("sizeof({})", object));
    if (type.kind == Type::Kind::Array) {
        visitLayout(type.fields.at(0).type, object + "[0]", visit);
        return;
    }
    const std::function<void(Type&, const std::string&)> visitFields = [&](Type& record, const std::string& start) {
        for (Field& field : record.fields) {
            const Field* named = &field;
            while (named->name.empty() && !named->type.fields.empty())
                named = named->type.fields.data();
            if (named->name.empty())
                continue;
            const std::string member = fmt::format("{}.{}", object, named->name);
            visit(field.offset, fmt::format("(__global char*)&{} - (__global char*)&{}", member, start));
            if (field.name.empty())
                visitFields(field.type, member);
            else
                visitLayout(field.type, member, visit);
        }
    };
    visitFields(type, object);
}

void visitLayouts(Program& program, const LayoutVisit& visit)
{
    for (auto& [name, type] : program.types) {
        if (type.isRecord() || type.kind == Type::Kind::Array)
            visitLayout(type, fmt::format("(*(__global {}*)kernlathe_words)", name), visit);
    }
}

} // namespace

bool passesStructs(const Program& program)
{
    return std::ranges::any_of(program.kernels, [](const Kernel& kernel) {
        return std::ranges::any_of(kernel.parameters, [](const Parameter& each) { return each.type.isRecord(); });
    });
}

std::vector<std::string> adoptDeviceLayouts(Program& program, const Bench& bench)
{
    std::string body;
    uint64_t count = 0;
    visitLayouts(program, [&](uint64_t&, const std::string& expression) {
        body += fmt::format("    kernlathe_words[{}] = {};\n", count++, expression);
    });
    if (count == 0)
        return {};
    ProbePlan probe(bench, "", "kernlathe_layouts", count);
    probe.plan.code = program.code;
    probe.plan.code.text +=
        fmt::format("__kernel void kernlathe_layouts(__global uint* kernlathe_words)\n{{\n{}}}\n", body);
    if (const Report report = probe.run(); report.status != Status::Ok)
        throw Error(report.status, "the device could not measure the structs: " + report.diagnostics.back().message);

    const std::map<std::string, Type> clangs = program.types;
    count = 0;
    visitLayouts(program, [&](uint64_t& number, const std::string&) { number = probe.output()[count++]; });
    std::vector<std::string> changed;
    for (const auto& [name, type] : program.types) {
        if (type != clangs.at(name))
            changed.push_back(name);
    }
    for (Kernel& kernel : program.kernels) {
        for (Parameter& parameter : kernel.parameters) {
            if (std::ranges::count(changed, parameter.type.name) == 0)
                continue;
            parameter.type = program.types.at(parameter.type.name);
            parameter.fillsOwnElement = false;
        }
    }
    return changed;
}

} // namespace kernlathe
