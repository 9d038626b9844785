#include "core/project/plan/ProgramSpec.h"

#include "core/base/Files.h"
#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/model/BuildOptions.h"
#include "core/project/plan/Pack.h"

#include <algorithm>

namespace kernlathe {
namespace {

/// Each becomes a macro of its own name.
void addDefinedParameters(const Project& project, const Value& program, const Names& names, Sources& sources)
{
    const Value* given = program.find(key::defineParams);
    const std::span<const Value> parameters = project.root.membersOf(key::params);
    const auto define = [&](const std::string& name, const Place& place) {
        if (!findNamed(parameters, name))
            refuse(place, "there is no parameter '{}'. {}", excerpt(name), suggestion(name, namesOf(parameters)));
        addDefine({name, interpolated(Value::ofText("{" + name + "}"), names), place}, sources);
    };
    if (given && given->kind == Value::Kind::Boolean) {
        for (const Value& each : given->asBoolean() ? parameters : std::span<const Value>())
            define(each.name, given->place());
        return;
    }
    for (const Value& name : program.listOf(key::defineParams))
        define(name.asText(), name.place());
}

Sources sourcesIn(const Value& program, const Project& project, const Names& names)
{
    Sources sources;
    const auto filesOf = [&](std::string_view key) {
        std::vector<std::string> paths;
        for (const Value& file : program.listOf(key)) {
            paths.push_back(project.resolve(file));
            if (!project.unsaved.contains(canonicalPath(paths.back())))
                withErrorPlace(file.place(), "", [&] { return readableSize(paths.back()); });
        }
        return paths;
    };
    sources.files = filesOf(key::sources);
    sources.binaries = filesOf(key::binaries);
    if (sources.files.empty() && sources.binaries.empty())
        refuse(program.place(), "[{}] names no sources.",
               &program == project.root.find(key::program) ? program.name : "programs." + program.name);
    for (const Value& folder : program.listOf(key::include))
        sources.includeFolders.push_back(project.resolve(folder));
    addDefinedParameters(project, program, names, sources);
    for (const Value& define : program.membersOf(key::defines))
        addDefine({define.name, interpolated(define, names), define.place()}, sources);
    std::vector<std::string> options;
    for (const Value& option : program.listOf(key::options))
        options.push_back(option.asText());
    if (!options.empty())
        addOptions(joined(options, " "), folderOf(project.path), program.find(key::options)->place(), sources);
    if (const Value* standard = program.find(key::standard))
        sources.standard = standards.at(standard->asChoice(standardNames));
    return sources;
}

} // namespace

Sources sourcesOf(const Project& project, const Names& names)
{
    Sources sources = sourcesIn(*project.root.find(key::program), project, names);
    sources.unsaved = project.unsaved;
    for (const Value& each : project.root.membersOf(key::programs))
        sources.further.emplace_back(sourcesIn(each, project, names)).name = each.name;
    return sources;
}

Diagnostics warningsOfOptions(const Project& project)
{
    const auto isOwnName = [&](std::string_view name) {
        return name == "device" || project.root.find(Path{key::params, std::string(name)}) ||
               project.root.find(Path{key::data, std::string(name)});
    };
    Diagnostics warnings;
    std::vector<Value> options;
    for (const Path& program : programsIn(project.root)) {
        if (const Value* own = project.root.find(extended(program, key::options)))
            std::ranges::copy(own->asList(), std::back_inserter(options));
    }
    for (const Value& option : options) {
        for (size_t open = option.text.find('{'); open != npos; open = option.text.find('{', open + 1)) {
            const std::string braces = option.text.substr(open, option.text.find_first_of("{}", open + 1) - open) + "}";
            if (std::ranges::any_of(split(braces, "{}()+-*/%<>=!&|?:,. "), isOwnName))
                warnings.push_back(
                    {option.place(), Severity::Warning,
                     fmt::format("{0} in options reaches the compiler as it is. Expressions are only replaced "
                                 "in defines: write defines = {{ NAME = \"{0}\" }}.",
                                 excerpt(braces))});
        }
    }
    return warnings;
}

} // namespace kernlathe
