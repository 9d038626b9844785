#include "app/cli/Commands.h"
#include "core/base/Files.h"
#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/toml/Toml.h"

namespace kernlathe::cli {
namespace {

void checkNames(const Options& options, const Kernel& kernel)
{
    for (const std::vector<Assignment>* list : {&options.inputs, &options.outputs, &options.settings}) {
        for (const Assignment& given : *list) {
            const std::string name = given.name.substr(0, given.name.find('.'));
            const Parameter* parameter = findNamed(kernel.parameters, name);
            if (!parameter)
                refuse({}, "kernel '{}' has no parameter '{}'. {}", kernel.name, name,
                       suggestion(name, namesOf(kernel.parameters)));
            if (list != &options.settings && !parameter->takesData())
                refuse({}, "'{0}' is a {1}, and holds no file. Give it with --set {0}=VALUE.", name,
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

Inference completeBare(Project& project, const Kernel& kernel, const Options& options)
{
    checkNames(options, kernel);
    // On a command line, a local pointer takes just its count.
    for (const Parameter& parameter : kernel.parameters) {
        Path path = argumentPath(project, parameter.name);
        if (const Value* given = project.root.find(path);
            given && parameter.space == AddressSpace::Local && !given->isTable()) {
            path.emplace_back("local");
            project.root.set(path, Value(*given));
        }
    }
    const std::vector<std::string> outputs = namesOf(options.outputs);
    return completeStep(project, kernel, {outputs.begin(), outputs.end()});
}

} // namespace

Report infer(Project& project, const Options& options, const Device& device, Runner& runner, Console& console)
{
    if (!isBareFile(options))
        return {};
    const auto complete = [&](Project& bare, const Program& program) {
        return completeBare(bare, chosenKernel(bare, program), options);
    };
    const Outline outline = runner.outline(project, {device, true, complete}, options.runOptions);
    Report report = outline.report;
    report.inputs.clear();
    for (const Inference::Addition& addition : outline.inference.additions) {
        const Path& path = addition.path;
        if (addition.value.isText() && addition.value.text == path.back())
            continue;
        const std::string line = fmt::format("{} = {}", path[0] == "data" ? path[1] + "." + path[2] : path.back(),
                                             formatValue(addition.value));
        console.json["inferred"].push_back(line);
        console.say("Inferred: " + line);
    }
    for (const Inference::Question& question : outline.inference.questions)
        report.fail({Status::BadInput, requestFor(question)});
    return report;
}

} // namespace kernlathe::cli
