#include "core/runner/Outputs.h"

#include "core/platform/System.h"

#include <fmt/core.h>

#include <filesystem>

namespace kernlathe {

OutputCheck outputCheckOf(const Project& project, const Program* program)
{
    OutputCheck check;
    // A project that is being edited may have values of any kind.
    const auto addNamed = [&](const Value* files, const std::string& role, const std::string& data = "") {
        for (const Value& file : files && !files->isTable() ? files->asList() : std::span<const Value>()) {
            if (file.isText())
                check.addInput(project.resolve(file), role, data);
        }
    };
    if (!project.path.empty())
        check.addInput(project.path, "the project file");
    addNamed(project.root.find(Path{"program", "sources"}), "a source of the program");
    addNamed(project.root.find(Path{"program", "binaries"}), "a binary of the program");
    for (const Value& data : project.root.membersOf("data"))
        addNamed(data.find("file"), fmt::format("the file of '{}'", data.name), data.name);
    for (const Value& expectation : project.root.membersOf("expect"))
        addNamed(expectation.find("file"), fmt::format("the file that '{}' is expected to match", expectation.name));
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
