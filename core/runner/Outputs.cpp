#include "core/runner/Outputs.h"

#include "core/platform/System.h"

#include <fmt/core.h>

#include <filesystem>

namespace kernlathe {
namespace {

std::string roleOf(const NamedPath& named)
{
    if (named.section == Section::Program)
        return named.key.back() == key::sources ? "a source of the program" : "a binary of the program";
    return named.section == Section::Data ? fmt::format("the file of '{}'", named.key[1])
                                          : fmt::format("the file that '{}' is expected to match", named.key[1]);
}

} // namespace

OutputCheck outputCheckOf(const Project& project, const Program* program)
{
    OutputCheck check;
    if (!project.path.empty())
        check.addInput(project.path, "the project file");
    for (const NamedPath& named : pathsNamedIn(project.root)) {
        if (named.isFolder)
            continue;
        for (const std::string& file : project.filesAt(named.key))
            check.addInput(file, roleOf(named), named.section == Section::Data ? named.key[1] : "");
    }
    if (program) {
        // The stamps also name the places where an include was looked for in vain.
        for (const auto& [path, stamp] : program->stamps) {
            if (std::error_code ignored; std::filesystem::exists(path, ignored))
                check.addInput(path, "a file that the program includes");
        }
    }
    for (const auto& [path, text] : project.unsaved)
        check.addInput(path, "a file that is being edited");
    check.addInput(configFolder() + "/rules.toml", "the file of your own rules");
    return check;
}

std::vector<Output> checkedOutputs(const Job& job, const std::map<std::string, std::string>& saveAs, OutputCheck check)
{
    std::vector<Output> outputs;
    for (const auto& [name, path] : saveAs) {
        check.addOutput(path, name);
        checkWritable(path, job.outputs.at(name).shape);
        outputs.push_back({path, job.outputs.at(name)});
    }
    return outputs;
}

Diagnostics writeOutputs(const std::vector<Output>& outputs)
{
    Warnings warnings;
    writeData(outputs, warnings);
    Diagnostics diagnostics;
    for (const std::string& warning : warnings)
        diagnostics.push_back({{}, Severity::Warning, warning});
    return diagnostics;
}

} // namespace kernlathe
