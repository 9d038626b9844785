#include "app/cli/ProjectFlags.h"

#include "core/base/Files.h"
#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/model/BuildOptions.h"
#include "core/project/import/ProjectBuilder.h"

#include <algorithm>

namespace kernlathe::cli {
namespace {

/// "640,480", "640x480" or expressions.
Value sizesIn(std::string text)
{
    const bool isProduct = text.find_first_not_of("0123456789xX") == std::string::npos && !text.starts_with('0');
    std::ranges::replace_if(text, [&](char c) { return isProduct && !isDigit(c); }, ',');
    return Value::typed(text);
}

Project bareProjectOf(const ProjectFlags& flags)
{
    Project project = bareProject(flags.path);
    Value& root = project.root;
    for (const std::string& define : flags.defines) {
        const size_t equals = define.find('=');
        root.set({key::program, key::defines, define.substr(0, equals)},
                 literalTemplate(equals == std::string::npos ? "1" : define.substr(equals + 1)));
    }
    std::vector<Value> folders;
    std::ranges::transform(flags.includeFolders, std::back_inserter(folders), Value::ofText);
    root.set({key::program, key::include}, Value::ofArray(folders));
    if (!flags.standard.empty())
        root.set({key::program, key::standard}, Value::ofText(flags.standard));
    if (!flags.kernel.empty())
        root.set(stepPath(project, key::kernel), Value::ofText(flags.kernel));
    if (!flags.global.empty())
        root.set(stepPath(project, key::global), sizesIn(flags.global));
    if (!flags.local.empty())
        root.set(stepPath(project, key::local), sizesIn(flags.local));
    for (const Assignment& input : flags.inputs)
        bindFile(project, argumentPath(project, input.name), input.value);
    for (const Assignment& setting : flags.settings) {
        Path path = stepPath(project, key::args);
        for (const std::string_view key : split(setting.name, "."))
            path.emplace_back(key);
        root.set(path, Value::typed(setting.value));
    }
    return project;
}

void checkNames(const ProjectFlags& flags, const Kernel& kernel)
{
    for (const Assignments* list : {&flags.inputs, &flags.outputs, &flags.settings}) {
        for (const Assignment& given : *list) {
            const std::string name = given.name.substr(0, given.name.find('.'));
            const Parameter* parameter = findNamed(kernel.parameters, name);
            if (!parameter)
                refuse({}, "kernel '{}' has no parameter '{}'. {}", kernel.name, name,
                       suggestion(name, namesOf(kernel.parameters)));
            if (list != &flags.settings && !parameter->takesData())
                refuse({}, "'{0}' is a {1}, which cannot come from a file. Give it with --set {0}=VALUE.", name,
                       parameter->spelling);
        }
    }
}

std::string requestFor(const Inference::Question& question)
{
    if (question.name.empty())
        return "the range cannot be inferred. Give it with --global.";
    return fmt::format("'{0}' ({1}) cannot be inferred. Give it with {2} {0}={3}.", question.name, question.spelling,
                       question.needsData ? "--in" : "--set", question.needsData ? "FILE" : "VALUE");
}

Inference completeBare(Project& project, const Kernel& kernel, const ProjectFlags& flags)
{
    checkNames(flags, kernel);
    wrapLocalCounts(project, kernel);
    const std::vector<std::string> outputs = namesOf(flags.outputs);
    return completeStep(project, kernel, {outputs.begin(), outputs.end()});
}

} // namespace

void ProjectFlags::addTo(Flags& flags)
{
    flags.addText("FILE", "TEXT", path, "A .klathe project or a .cl file");
    flags.require("FILE");
    flags.addAssignments("--set", "NAME=VALUE", settings, "Set a parameter; for a .cl file, an argument or a field");
    flags.addTexts("-D", "NAME[=VALUE]", defines, "Define a macro, for a .cl file");
    flags.addTexts("-I", "FOLDER", includeFolders, "Add a folder of includes, for a .cl file");
    flags.addChoice("--standard", {standardNames.begin(), standardNames.end()}, standard,
                    "The version of OpenCL C, for a .cl file");
}

void ProjectFlags::addWithLaunchTo(Flags& flags, const std::string& inputForm, const std::string& inputHelp)
{
    addTo(flags);
    flags.addAssignments("--in", inputForm, inputs, inputHelp);
    flags.addText("--kernel", "TEXT", kernel, "The kernel of a .cl file that has several");
    flags.addText("--global", "TEXT", global, "The range for a .cl file, such as 640,480");
    flags.addText("--local", "TEXT", local, "The work-group size for a .cl file, such as 16,16");
}

bool ProjectFlags::isBareFile() const
{
    const std::string ending = endingOf(path);
    return ending != ".klathe" && ending != ".toml";
}

Project ProjectFlags::load() const
{
    if (isBareFile())
        return bareProjectOf(*this);
    if (!kernel.empty() || !global.empty() || !local.empty() || !defines.empty() || !includeFolders.empty() ||
        !standard.empty())
        refuse({}, "--kernel, --global, --local, --standard, -D and -I are for a bare .cl file. A project sets these "
                   "in its own file.");
    Project project = loadProject(path);
    for (const Assignment& input : inputs)
        replaceContents(project, input.name, input.value);
    for (const Assignment& setting : settings)
        setParameter(project, setting.name, Value::typed(setting.value));
    return project;
}

Report ProjectFlags::infer(Project& project, const Device& device, const TaskContext& context, Console& console) const
{
    if (!isBareFile())
        return {.device = device.name, .host = device.host};
    const auto complete = [&](Project& bare, const Program& program) {
        return completeBare(bare, chosenKernel(bare, program), *this);
    };
    const Outline outline = context.projects.outline(project, {device, true, complete}, context.options);
    Report report = outline.report;
    report.setDevice(device);
    report.inputs.clear();
    for (const std::string& line : linesOf(outline.inference)) {
        console.json["inferred"].push_back(line);
        console.say("Inferred: " + line);
    }
    for (const Inference::Question& question : outline.inference.questions)
        report.fail({Status::BadInput, requestFor(question)});
    return report;
}

} // namespace kernlathe::cli
