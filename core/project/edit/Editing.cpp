#include "core/project/edit/Editing.h"

#include "core/base/Files.h"
#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/model/Programs.h"
#include "core/project/edit/Inference.h"
#include "core/project/plan/Expression.h"
#include "core/project/schema/Steps.h"

#include <algorithm>

namespace kernlathe {
namespace {

void collectKernelSteps(const Value& root, const Path& list, std::vector<Path>& steps)
{
    for (const Path& step : itemsIn(root, list)) {
        if (root.find(extended(step, key::steps)))
            collectKernelSteps(root, extended(step, key::steps), steps);
        else if (!root.find(extended(step, key::reset)) && !root.find(extended(step, key::set)))
            steps.push_back(step);
    }
}

Path parentOf(const Path& path)
{
    return {path.begin(), path.end() - 1};
}

bool isTaken(const Project& project, const std::string& name)
{
    return project.root.find(Path{key::data, name}) || project.root.find(Path{key::params, name}) ||
           isReservedName(name);
}

/// The data that the steps before this one wrote last, or else the first there is.
std::string lastWrittenBefore(const Value& root, const Path& step, const Program& program)
{
    std::string data = root.membersOf(key::data).empty() ? "" : root.membersOf(key::data)[0].name;
    for (const Path& earlier : kernelSteps(root)) {
        if (earlier == step)
            break;
        const Kernel* kernel = kernelOf(*root.find(earlier), program);
        for (const Value& argument : root.find(earlier)->membersOf(key::args)) {
            const Parameter* parameter = kernel ? findNamed(kernel->parameters, argument.name) : nullptr;
            if (parameter && parameter->takesData() && writes(parameter->access) && argument.isText())
                data = argument.text;
        }
    }
    return data;
}

/// With `onlyInBraces`, the text is a name or a macro's value, whose expressions stand in { }.
std::string withNameChanged(const std::string& text, const std::string& from, const std::string& to, bool onlyInBraces)
{
    std::string changed;
    bool inBraces = false;
    for (size_t at = 0; at < text.size();) {
        size_t end = at;
        while (end < text.size() && isWordCharacter(text[end]))
            ++end;
        const std::string part = text.substr(at, std::max<size_t>(end - at, 1));
        inBraces = part == "{" ? !inBraces : inBraces && part != "}";
        const bool isName = part == from && !changed.ends_with('.') && !changed.ends_with("sizeof(");
        changed += isName && (inBraces || !onlyInBraces) ? to : part;
        at += part.size();
    }
    return changed;
}

/// Whether the text under a key of that name never refers to data or parameters.
bool holdsPlainText(std::string_view name)
{
    return std::ranges::any_of(projectSchema(), [&](const KeyRule& rule) {
        return rule.name == name && (rule.holds == KeyRule::Holds::Word || rule.holds == KeyRule::Holds::File);
    });
}

/// Calls `visit(text, onlyInBraces)` for each text that may name data or parameters.
template <typename SomeValue, typename Visit>
void forEachExpression(SomeValue& value, const Path& path, const Visit& visit)
{
    const bool isArgument = std::ranges::count(path, key::args) + std::ranges::count(path, key::carry) +
                                    std::ranges::count(path, key::set) >
                                0 &&
                            path.back() != key::address && path.back() != key::filter;
    const bool isWord = !path.empty() && !isArgument && path[0] != key::params && holdsPlainText(path.back());
    const bool isOfProgram =
        !path.empty() && (path[0] == key::program || path[0] == key::programs || path[0] == key::workarounds);
    if (value.isText() && isOfProgram && path.back() == key::defineParams)
        visit(value.text, false);
    else if (value.isText() && (isOfProgram ? std::ranges::count(path, key::defines) > 0 : !isWord))
        visit(value.text, isOfProgram || (path.back() == key::kernel && !isArgument));
    for (auto& item : value.items) {
        if (!path.empty() && path.back() == key::set && std::ranges::count(path, key::args) == 0)
            visit(item.name, false);
        if (item.isText() || !item.items.empty())
            forEachExpression(item, value.isTable() ? extended(path, item.name) : path, visit);
    }
}

void renameMember(Value& root, const Path& table, const std::string& from, const std::string& to)
{
    if (!root.find(extended(table, from)))
        return;
    Value renamed = *root.find(table);
    findNamed(renamed.items, from)->name = to;
    root.set(table, std::move(renamed));
}

void renameField(Value& root, const Path& path, const Type& type, const NameUses& field, const std::string& to)
{
    if (!type.isRecord())
        return;
    for (const Field& each : type.fields)
        renameField(root, each.name.empty() ? path : extended(path, each.name), each.type, field, to);
    if (joined(namesOf(type.fields), ",") == field.owner)
        renameMember(root, path, field.name, to);
}

bool isBound(const Value& root, const std::string& data)
{
    return std::ranges::any_of(kernelSteps(root), [&](const Path& step) {
        return std::ranges::any_of(root.find(step)->membersOf(key::args), [&](const Value& argument) {
            return dataNameIn(argument) && dataNameIn(argument)->text == data;
        });
    });
}

/// What an earlier step gives a parameter of the same name and type; null if none does.
const Value* earlierArgument(const Value& root, const Path& step, const Parameter& parameter, const Program& program)
{
    const Value* found = nullptr;
    for (const Path& earlier : kernelSteps(root)) {
        if (earlier == step)
            break;
        const Kernel* kernel = kernelOf(*root.find(earlier), program);
        const Parameter* twin = kernel ? findNamed(kernel->parameters, parameter.name) : nullptr;
        const Value* given = root.find(extended(extended(earlier, key::args), parameter.name));
        if (given && twin && twin->kind == parameter.kind && twin->type == parameter.type)
            found = given;
    }
    return found;
}

/// The programs that make a macro of the parameter's name.
std::vector<Path> programsDefining(const Value& root, const std::string& name)
{
    std::vector<Path> programs = programsIn(root);
    std::erase_if(programs, [&](const Path& program) {
        const Value* given = root.find(extended(program, key::defineParams));
        if (!given || !root.find(Path{key::params, name}))
            return true;
        return given->kind == Value::Kind::Boolean ? !given->number.isTrue()
                                                   : std::ranges::count(given->asList(), name, &Value::text) == 0;
    });
    return programs;
}

bool takesRestByName(const Value& step)
{
    return std::ranges::any_of(step.listOf(key::rest),
                               [](const Value& rule) { return lowered(rule.text) == restNames[0]; });
}

/// Puts what `rest` gives the parameter into `args`, so that a renaming cannot change it.
void spellOutRest(Value& root, const Path& step, const Parameter& parameter)
{
    const Path path = extended(extended(step, key::args), parameter.name);
    if (const std::optional<Value> value = restArgument(root, *root.find(step), parameter); value && !root.find(path))
        root.set(path, value->isText() ? Value::ofText(value->text) : Value::typed("{ null = true }"));
}

/// Whether a kernel or a source may use it by its name alone.
bool isTakenByName(const Value& root, const std::string& name)
{
    return !programsDefining(root, name).empty() ||
           std::ranges::any_of(kernelSteps(root), [&](const Path& step) { return takesRestByName(*root.find(step)); });
}

} // namespace

std::vector<Path> itemsIn(const Value& root, const Path& list)
{
    std::vector<Path> steps;
    const Value* found = root.find(list);
    for (size_t i = 0; found && i < found->asList().size(); ++i)
        steps.push_back(found->isArray() ? extended(list, std::to_string(i)) : list);
    return steps;
}

std::vector<Path> kernelSteps(const Value& root)
{
    std::vector<Path> steps;
    collectKernelSteps(root, {key::step}, steps);
    return steps;
}

Path pathAt(const Value& root, int line)
{
    for (size_t i = 0; i < root.items.size(); ++i) {
        const Value& item = root.items[i];
        if (Path path = pathAt(item, line); !path.empty() || item.start.line == line) {
            path.insert(path.begin(), root.isTable() ? item.name : std::to_string(i));
            return path;
        }
    }
    return {};
}

Path appendTo(Value& root, const Path& list, Value item)
{
    std::vector<Value> items;
    if (const Value* found = root.find(list))
        items.assign(found->asList().begin(), found->asList().end());
    items.push_back(std::move(item));
    for (Value& each : items)
        each.name.clear();
    const std::string index = std::to_string(items.size() - 1);
    root.set(list, Value::ofArray(std::move(items)));
    return extended(list, index);
}

void removeStep(Value& root, Path step)
{
    const bool isItem = isDigit(step.back()[0]);
    const Path list = isItem ? parentOf(step) : step;
    root.erase(step);
    if (!itemsIn(root, list).empty())
        return;
    root.erase(list);
    if (list.size() > 1)
        removeStep(root, parentOf(list));
}

void moveItem(Value& root, const Path& item, bool down)
{
    const Value* list = root.find(parentOf(item));
    const uint64_t from = parseNumber(item.back()).value_or(Number{}).bits;
    const uint64_t to = down ? from + 1 : from - 1;
    if (!list || !list->isArray() || to >= list->items.size())
        return;
    std::vector<Value> items = list->items;
    std::swap(items[from], items[to]);
    root.set(parentOf(item), Value::ofArray(std::move(items)));
}

Path addKernelStep(Project& project, const Path& list, const Program& program)
{
    if (program.kernels.empty())
        refuse({}, "{}", program.whyNoKernels());
    const std::vector<Path> steps = kernelSteps(project.root);
    const auto unused = std::ranges::find_if(program.kernels, [&](const Kernel& kernel) {
        return std::ranges::none_of(
            steps, [&](const Path& step) { return launchedName(*project.root.find(step)) == kernel.name; });
    });
    Path step = appendTo(project.root, list, {});
    setStepKernel(project, step, unused != program.kernels.end() ? *unused : program.kernels.back(), program);
    return step;
}

void nameKernel(Value& root, const Path& step, std::string_view qualified)
{
    root.set(extended(step, key::kernel), Value::ofText(std::string(kernelNameIn(qualified))));
    if (programNameIn(qualified).empty())
        root.erase(extended(step, key::program));
    else
        root.set(extended(step, key::program), Value::ofText(std::string(programNameIn(qualified))));
}

void setStepKernel(Project& project, const Path& step, const Kernel& kernel, const Program& program)
{
    Value& root = project.root;
    nameKernel(root, step, kernel.name);
    const Path arguments = extended(step, key::args);
    for (const std::string& name : namesOf(root.find(step)->membersOf(key::args))) {
        if (!findNamed(kernel.parameters, name))
            root.erase(extended(arguments, name));
    }
    const auto input = std::ranges::find_if(kernel.parameters, &Parameter::isInput);
    const std::string earlier = lastWrittenBefore(root, step, program);
    if (input != kernel.parameters.end() && !earlier.empty() && !root.find(extended(arguments, input->name)))
        root.set(extended(arguments, input->name), Value::ofText(earlier));
    for (const Parameter& parameter : kernel.parameters) {
        const Path path = extended(arguments, parameter.name);
        if (root.find(path) || restArgument(root, *root.find(step), parameter))
            continue;
        const Value* inherited = parameter.takesData() ? nullptr : earlierArgument(root, step, parameter, program);
        if (inherited)
            root.set(path, Value(*inherited));
        else if (parameter.takesData() && root.find(Path{key::data, parameter.name}) && !isBound(root, parameter.name))
            root.set(path, Value::ofText(parameter.name));
    }
    completeLaterStep(project, step, kernel);
}

std::string freshName(const Project& project, const std::string& wanted)
{
    std::string name = wanted;
    for (int number = 2; isTaken(project, name); ++number)
        name = wanted + std::to_string(number);
    return name;
}

bool isDeclared(const Project& project, const std::string& name)
{
    return project.root.find(Path{key::params, name}) || project.root.find(Path{key::data, name});
}

bool isMentioned(const Project& project, const std::string& name)
{
    bool isFound = project.root.find(Path{key::expect, name}) || project.root.find(Path{key::play, key::carry, name});
    isFound = isFound || (isDeclared(project, name) && isTakenByName(project.root, name));
    forEachExpression(project.root, {}, [&](const std::string& text, bool onlyInBraces) {
        isFound = isFound || (text == name && !onlyInBraces) ||
                  (text.find(name) != npos && withNameChanged(text, name, "", onlyInBraces) != text);
    });
    return isFound;
}

void followRenaming(Project& project, const Program& program, const NameUses& renamed, const std::string& to)
{
    using Kind = NameUses::Kind;
    Value& root = project.root;
    for (const Path& step : kernelSteps(root)) {
        const Path arguments = extended(step, key::args);
        const Kernel* kernel = kernelOf(*root.find(step), program);
        if (!kernel)
            continue;
        for (const Parameter& parameter : kernel->parameters) {
            if (renamed.kind == Kind::Field && parameter.kind == Parameter::Kind::Value)
                renameField(root, extended(arguments, parameter.name), parameter.type, renamed, to);
        }
        // Another program may have a kernel of the same name.
        const auto isInItsFile = [&](const Place& place) {
            return canonicalPath(place.file) == canonicalPath(kernel->place.file);
        };
        if (!program.further.empty() && std::ranges::none_of(renamed.places, isInItsFile))
            continue;
        const std::string launched(kernelNameIn(launchedName(*root.find(step))));
        if (renamed.kind == Kind::KernelParameter && launched == renamed.owner) {
            if (const Parameter* parameter = findNamed(kernel->parameters, renamed.name))
                spellOutRest(root, step, *parameter);
            renameMember(root, arguments, renamed.name, to);
        } else if (renamed.kind == Kind::Kernel && launched == renamed.name) {
            nameKernel(root, step, qualifiedName(programNameIn(kernel->name), to));
        }
    }
    for (const std::string& data : namesOf(root.membersOf(key::data))) {
        const Path path{key::data, data, key::type};
        if (const Value* type = root.find(path); type && renamed.kind == Kind::Type && type->text == renamed.name)
            root.set(path, Value::ofText(to));
    }
}

void rename(Project& project, const std::string& from, const std::string& to, const Program* program)
{
    if (from == to)
        return;
    if (!isIdentifier(to))
        refuse({}, "'{}' cannot be a name, which is made of letters, digits and _.", excerpt(to));
    if (isTaken(project, to))
        refuse({}, "the name '{}' is taken.", to);
    // The source goes on using the old name.
    for (const Path& table : programsDefining(project.root, from)) {
        if (const Path define = extended(extended(table, key::defines), from); !project.root.find(define))
            project.root.set(define, Value::ofText("{" + from + "}"));
    }
    for (const Path& step : kernelSteps(project.root)) {
        const Kernel* kernel = program ? kernelOf(*project.root.find(step), *program) : nullptr;
        for (const std::string& name : {from, to}) {
            const Parameter* parameter = kernel ? findNamed(kernel->parameters, name) : nullptr;
            if (parameter)
                spellOutRest(project.root, step, *parameter);
        }
    }
    forEachExpression(project.root, {}, [&](std::string& text, bool onlyInBraces) {
        text = text == from && !onlyInBraces ? to : withNameChanged(text, from, to, onlyInBraces);
    });
    for (const Path& table :
         {Path{key::data}, Path{key::params}, Path{key::expect}, Path{key::view}, Path{key::play, key::carry}})
        renameMember(project.root, table, from, to);
    if (project.replaced.erase(from) > 0)
        project.replaced.insert(to);
}

} // namespace kernlathe
