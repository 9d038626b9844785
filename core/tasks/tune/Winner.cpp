#include "core/tasks/tune/Winner.h"

#include "core/base/FileWriter.h"
#include "core/base/Files.h"
#include "core/base/Limits.h"
#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/project/edit/Editing.h"
#include "core/project/schema/Steps.h"
#include "core/toml/Toml.h"

#include <algorithm>

namespace kernlathe {
namespace {

std::vector<Path> stepsWithoutLocal(const Project& project, const std::string& kernel)
{
    std::vector<Path> steps = kernelSteps(project.root);
    std::erase_if(steps, [&](const Path& step) {
        return launchedName(*project.root.find(step)) != kernel || project.root.find(extended(step, key::local));
    });
    return steps;
}

bool alwaysDivides(const Launch& launch, const Extent& local)
{
    Extent range;
    for (const Formula& side : launch.global)
        range.push_back(side.usesVariables() ? 0 : side.evaluate().asCount().value_or(0));
    return !launch.split && std::ranges::count(range, 0) == 0 && range.size() == local.size() &&
           std::ranges::equal(range, local, [](uint64_t whole, uint64_t part) { return whole % part == 0; });
}

} // namespace

Choice writablePart(const Choice& winner, const Choice& start, const Project& project, const Job& job)
{
    Choice part{winner.parameters, winner.locals};
    std::erase_if(part.parameters, [&](const auto& entry) { return start.parameters.at(entry.first) == entry.second; });
    std::erase_if(part.locals, [&](const auto& entry) { return stepsWithoutLocal(project, entry.first).empty(); });
    forEachLaunch(job.plan.steps, [&](const Launch& launch) {
        if (const auto local = part.locals.find(launch.kernel);
            local != part.locals.end() && launch.local.empty() && !alwaysDivides(launch, local->second))
            part.locals.erase(local);
    });
    return part;
}

void applyWinner(Project& project, const Choice& writable)
{
    for (const auto& [name, value] : writable.parameters) {
        if (!project.root.find(Path{key::params, name, key::tune}))
            refuse({project.path}, "the project no longer has a parameter '{}' to tune.", name);
        project.root.set({key::params, name, key::value}, Value::ofNumber(value));
    }
    for (const auto& [kernel, local] : writable.locals) {
        for (const Path& step : stepsWithoutLocal(project, kernel))
            project.root.set(extended(step, key::local), Value::ofSizes(local));
    }
}

void writeWinner(const std::string& path, const Choice& writable)
{
    const std::string text = readFile(path, {limits::projectBytes});
    Project project = parseProject(text, path);
    applyWinner(project, writable);
    writeFile(path, patchToml(text, project.root), Durability::Work);
}

std::string flagsOf(const std::vector<Define>& defines)
{
    std::vector<std::string> flags;
    for (const Define& define : defines) {
        const std::string flag = fmt::format("-D{}={}", define.name, define.value);
        std::string quoted = "'";
        for (const char c : flag)
            quoted += c == '\'' ? "'\\''" : std::string(1, c);
        const auto isPlain = [](char c) { return isWordCharacter(c) || std::string_view("-+=.,/").find(c) != npos; };
        flags.push_back(std::ranges::all_of(flag, isPlain) ? flag : quoted + "'");
    }
    return joined(flags, " ");
}

} // namespace kernlathe
