#include "core/project/edit/Adaptation.h"

#include "core/base/Text.h"
#include "core/project/edit/Editing.h"
#include "core/project/schema/Steps.h"

#include <algorithm>

namespace kernlathe {
namespace {

using Removals = std::vector<Inference::Addition>;

void findStaleFields(const Value& value, const Type& type, Path path, Removals& stale)
{
    if (!value.isTable() || !type.isRecord() || findNamed(type.fields, ""))
        return;
    path.emplace_back();
    for (const Value& member : value.items) {
        path.back() = member.name;
        if (const Field* field = findNamed(type.fields, member.name))
            findStaleFields(member, field->type, path, stale);
        else
            stale.push_back({path, member});
    }
}

Removals removeStale(Project& project, const Path& step, const Kernel& kernel)
{
    Removals stale;
    for (const Value& argument : project.root.find(step)->membersOf(key::args)) {
        const Path path = extended(extended(step, key::args), argument.name);
        const Parameter* parameter = findNamed(kernel.parameters, argument.name);
        if (!parameter)
            stale.push_back({path, argument});
        else if (parameter->kind == Parameter::Kind::Value)
            findStaleFields(argument, parameter->type, path, stale);
    }
    for (const Inference::Addition& removal : stale)
        project.root.erase(removal.path);
    return stale;
}

/// A file whose parameter was renamed goes to the first input that has none.
std::optional<Inference::Addition> rebindOrphan(Project& project, const Kernel& kernel)
{
    const std::span<const Value> arguments = project.steps()[0].membersOf(key::args);
    const std::span<const Value> data = project.root.membersOf(key::data);
    const auto orphan = std::ranges::find_if(data, [&](const Value& table) {
        return table.find(key::file) && std::ranges::none_of(arguments, [&](const Value& argument) {
                   return dataNameIn(argument) && dataNameIn(argument)->text == table.name;
               });
    });
    const auto unbound = std::ranges::find_if(
        kernel.parameters, [&](const Parameter& each) { return each.isInput() && !findNamed(arguments, each.name); });
    if (orphan == data.end() || unbound == kernel.parameters.end())
        return std::nullopt;
    Inference::Addition binding{argumentPath(project, unbound->name), Value::ofText(orphan->name)};
    project.root.set(binding.path, binding.value);
    return binding;
}

void replaceFirstInput(Project& project, const std::string& picture)
{
    const std::span<const Value> data = project.root.membersOf(key::data);
    auto input = std::ranges::find_if(data, [](const Value& table) { return table.find(key::file) != nullptr; });
    if (input == data.end())
        input = std::ranges::find_if(
            data, [](const Value& table) { return table.find(key::pixels) && !table.find(key::like); });
    if (input != data.end())
        replaceFile(project, std::string(input->name), picture);
}

/// A form shows the fields that are not given as zeros, so a struct with none given is whole too.
void addEmptyStructs(Project& project, const Path& step, const Kernel& kernel, Inference& inference)
{
    for (const Parameter& parameter : kernel.parameters) {
        const Path path = extended(extended(step, key::args), parameter.name);
        if (parameter.isStructByValue() && !project.root.find(path)) {
            project.root.set(path, {});
            inference.additions.push_back({path, {}});
        }
    }
}

Inference adaptSteps(Project& project, const Program& program)
{
    Inference inference;
    for (const Path& step : kernelSteps(project.root)) {
        if (const Kernel* kernel = findNamed(program.kernels, launchedName(*project.root.find(step)))) {
            std::ranges::move(removeStale(project, step, *kernel), std::back_inserter(inference.removals));
            addEmptyStructs(project, step, *kernel, inference);
        }
    }
    return inference;
}

} // namespace

Inference adaptStep(Project& project, const Program& program, const std::string& picture,
                    const std::set<std::string>& writtenData)
{
    const Value* name = project.root.find(stepPath(project, key::kernel));
    const bool isOneKernel = project.steps().size() == 1 && program.further.empty() &&
                             std::ranges::none_of(std::array{key::steps, key::reset, key::set, key::rest},
                                                  [&](const char* each) { return project.steps()[0].find(each); });
    if (!isOneKernel || (name && name->asText().find('{') != std::string::npos)) {
        if (!picture.empty())
            replaceFirstInput(project, picture);
        return adaptSteps(project, program);
    }
    // The source's only kernel has been renamed, so the step's name gives way to the inferred one.
    Removals removals;
    if (name && program.kernels.size() == 1 && name->text != program.kernels[0].name) {
        removals.push_back({stepPath(project, key::kernel), *name});
        project.root.erase(removals[0].path);
        name = nullptr;
    }
    const Kernel& kernel = name || program.kernels.empty() ? chosenKernel(project, program) : program.kernels[0];
    std::ranges::move(removeStale(project, kernelSteps(project.root).at(0), kernel), std::back_inserter(removals));
    const std::optional<Inference::Addition> rebound = rebindOrphan(project, kernel);
    if (!picture.empty()) {
        const auto input = std::ranges::find_if(kernel.parameters, &Parameter::isInput);
        if (input != kernel.parameters.end())
            bindFile(project, argumentPath(project, input->name), picture);
    }
    Inference inference = completeStep(project, kernel);
    std::erase_if(inference.additions, [&](const Inference::Addition& addition) {
        const Path& path = addition.path;
        const bool isWritten =
            path[0] == key::data && writtenData.contains(path[1]) && (path[2] == key::type || path[2] == key::pixels);
        if (isWritten)
            project.root.erase(path);
        return isWritten;
    });
    if (rebound)
        inference.additions.push_back(*rebound);
    addEmptyStructs(project, kernelSteps(project.root).at(0), kernel, inference);
    inference.removals = std::move(removals);
    return inference;
}

void retract(Project& project, const Inference& inference)
{
    Value& root = project.root;
    for (const auto& [path, value] : inference.additions) {
        if (const Value* now = root.find(path); now && *now == value)
            root.erase(path);
        if (const Value* table = path[0] == key::data ? root.find(Path{key::data, path[1]}) : nullptr;
            table && table->items.empty())
            root.erase({key::data, path[1]});
    }
    for (const auto& [path, value] : inference.removals) {
        if (!root.find(path))
            root.set(path, value);
    }
}

} // namespace kernlathe
