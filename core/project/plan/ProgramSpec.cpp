#include "core/project/plan/ProgramSpec.h"

#include "core/base/Files.h"
#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/model/BuildOptions.h"
#include "core/project/plan/Pack.h"

#include <algorithm>

namespace kernlathe {
Sources sourcesOf(const Project& project, const Names& names)
{
    Sources sources;
    sources.unsaved = project.unsaved;
    const Value& program = *project.root.find(key::program);
    const auto filesOf = [&](std::string_view key) {
        std::vector<std::string> paths;
        for (const Value& file : program.listOf(key)) {
            paths.push_back(project.resolve(file));
            if (!sources.unsaved.contains(canonicalPath(paths.back())))
                withErrorPlace(file.place(), "", [&] { return readableSize(paths.back()); });
        }
        return paths;
    };
    sources.files = filesOf(key::sources);
    sources.binaries = filesOf(key::binaries);
    if (sources.files.empty() && sources.binaries.empty())
        refuse(program.place(), "[program] names no sources.");
    for (const Value& folder : program.listOf(key::include))
        sources.includeFolders.push_back(project.resolve(folder));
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

Diagnostics warningsOfOptions(const Project& project)
{
    const auto isOwnName = [&](std::string_view name) {
        return name == "device" || project.root.find(Path{key::params, std::string(name)}) ||
               project.root.find(Path{key::data, std::string(name)});
    };
    Diagnostics warnings;
    const Value* options = project.root.find(Path{key::program, key::options});
    for (const Value& option : options ? options->asList() : std::span<const Value>()) {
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
