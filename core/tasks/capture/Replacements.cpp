#include "core/tasks/capture/Replacements.h"

#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/model/BuildOptions.h"
#include "core/model/Programs.h"
#include "core/tasks/capture/CapturedSources.h"

namespace kernlathe {
namespace {

spool::Replacement replacementFor(const Program& program, const CapturedIds& ids)
{
    const Sources& sources = program.sources;
    // The program's driver gets the source as the user wrote it, with no workaround.
    spool::Replacement replacement{ids.source, ids.options,
                                   program.writtenText.empty() ? program.code.text : program.writtenText};
    std::vector<std::string> options = sources.options;
    if (sources.standard != 0)
        options.push_back(standardOption(sources.standard));
    replacement.options = joined(options, " ");
    std::string& bare = replacement.textWithoutDefines = replacement.text;
    for (const Define& define : sources.defines) {
        const std::string line = fmt::format("#define {} {}\n", define.name, define.value);
        if (const size_t at = bare.find(line); at != npos)
            bare.erase(at, line.size());
    }
    return replacement;
}

} // namespace

std::vector<spool::Replacement> replacementsOf(const Project& project, const TaskContext& context, Report& report)
{
    // The data plays no part, and may be large.
    const Analyser analyse = [&](const Sources& sources) {
        return context.runner().read(sources, {}, context.options);
    };
    DataCache cache(allocateOnHeap);
    const auto whole = Scope(project, typicalDevice(), analyse, cache, context.options.stop).sharedProgram();
    std::vector<spool::Replacement> replacements;
    const std::vector<Path> tables = programsIn(project.root);
    for (size_t i = 0; i < tables.size(); ++i) {
        const Program& program = *partsOf(*whole).at(i);
        const Value* captured = project.root.find(extended(tables[i], key::captured));
        if (captured && !program.code.text.empty())
            replacements.push_back(replacementFor(program, CapturedIds::from(*captured)));
    }
    if (replacements.empty())
        refuse({project.path},
               "only the sources of a captured project can take the place of a program's own, and this one has none.");
    // Clang does not know the program's driver, which has the last word.
    for (Diagnostic each : whole->diagnostics) {
        if (std::exchange(each.severity, Severity::Warning) == Severity::Error)
            report.diagnostics.push_back(each);
    }
    return replacements;
}

} // namespace kernlathe
