#include "core/project/schema/Project.h"

#include "core/base/Files.h"
#include "core/base/Limits.h"
#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/model/BuildOptions.h"
#include "core/project/plan/Expression.h"
#include "core/toml/Toml.h"

#include <algorithm>
#include <array>
#include <filesystem>

namespace kernlathe {
namespace {

/// Returns the one of these keys that the table has, if any.
const Value* atMostOne(const Value& table, std::string_view keys)
{
    const Value* first = nullptr;
    for (const std::string_view key : split(keys)) {
        const Value* found = table.find(key);
        if (found && first)
            refuse(found->keyPlace(), "'{}' and '{}' cannot both be given.", first->name, key);
        first = found ? found : first;
    }
    return first;
}

void checkFormat(const Project& project)
{
    const Value* format = project.root.find("format");
    if (!format)
        refuse({project.path, 1}, "the project does not say its format. Start it with the line: format = {}",
               projectFormat);
    const uint64_t number = format->kind == Value::Kind::Number ? format->number.asCount().value_or(0) : 0;
    if (number > projectFormat)
        refuse(format->place(),
               "this project has format {}, and this Kernlathe reads format {}. Use a newer Kernlathe.", number,
               projectFormat);
    if (number == 0)
        refuse(format->place(), "format must be the number {}.", projectFormat);
}

void checkParameters(const Value& root)
{
    for (const Value& parameter : root.membersOf("params")) {
        if (!isIdentifier(parameter.name))
            refuse(parameter.keyPlace(), "'{}' cannot be a parameter's name, which is made of letters, digits and _.",
                   parameter.name);
        if (isReservedName(parameter.name) || root.find(Path{"data", parameter.name}))
            refuse(parameter.keyPlace(), "a parameter cannot be named '{}': {} has that name.", parameter.name,
                   isReservedName(parameter.name) ? "a built-in of expressions" : "data");
        if (!parameter.isTable())
            continue;
        parameter.allowKeys("value min max step tune");
        if (!parameter.find("value"))
            refuse(parameter.keyPlace(), "parameter '{}' needs a value.", parameter.name);
    }
}

void checkSteps(const Value& steps)
{
    for (const Value& step : steps.asList()) {
        step.allowKeys("kernel global local offset args repeat swap steps until reset split");
        if (!atMostOne(step, "kernel steps reset"))
            refuse(step.place(), "a step needs one of kernel, steps and reset.");
        for (const std::string_view key : split("global local offset args split")) {
            if (step.find(key) && !step.find("kernel"))
                refuse(step.find(key)->keyPlace(), "'{}' belongs to a step that has a kernel.", key);
        }
        step.membersOf("args");
        if (const Value* cut = step.find("split"))
            cut->allowKeys("by halo whole chunk");
        if (const Value* inner = step.find("steps"))
            checkSteps(*inner);
    }
}

void checkKeys(const Project& project)
{
    const Value& root = project.root;
    checkFormat(project);
    root.allowKeys("format program params tune data step expect workarounds");
    if (!root.find("program"))
        refuse({project.path, 1}, "the project has no [program]. Name its sources there.");
    root.find("program")->allowKeys("sources include defines options standard binaries");
    root.find("program")->membersOf("defines");
    if (const Value* tune = root.find("tune"))
        tune->allowKeys("require goal abs rel ulp");
    checkParameters(root);
    for (const Value& data : root.membersOf("data")) {
        data.allowKeys("type pixels normalized access count size like row_align file values fill formula random memory "
                       "pin overwritten");
        for (const std::string_view keys :
             {std::string_view("type pixels"), std::string_view("count size"), contentKeys})
            atMostOne(data, keys);
        if (const Value* random = data.find("random"))
            random->allowKeys("seed min max");
    }
    if (const Value* steps = root.find("step"))
        checkSteps(*steps);
    for (const Value& expectation : root.membersOf("expect")) {
        expectation.allowKeys("file values fill formula abs rel ulp");
        if (!atMostOne(expectation, contentKeys))
            refuse(expectation.place(), "[expect.{}] needs one of file, values, fill and formula.", expectation.name);
    }
    switchesOf(project);
}

void moveIncludeOptions(const Value& options, const Relocation& respelled, Project& project)
{
    std::vector<std::string> texts;
    std::ranges::transform(options.asList(), std::back_inserter(texts), &Value::asText);
    std::vector<std::string> words = optionWords(joined(texts, " "));
    if (std::ranges::none_of(words, [](const std::string& word) { return word.starts_with("-I"); }))
        return;
    for (std::string& word : words) {
        if (word.starts_with("-I"))
            word = "-I" + respelled(word.substr(2));
        if (word.find_first_of(whitespace) != npos)
            word = fmt::format("\"{}\"", word);
    }
    project.root.set({"program", "options"}, Value::ofText(joined(words, " ")));
}

const Value& memberNamed(const Project& project, std::string_view table, const std::string& name, std::string_view noun)
{
    const std::span<const Value> members = project.root.membersOf(table);
    const Value* member = findNamed(members, name);
    if (!member)
        refuse({project.path}, "the project has no {} '{}'. {}", noun, name, suggestion(name, namesOf(members)));
    return *member;
}

} // namespace

Switches switchesOf(const Project& project)
{
    Switches switches;
    for (const Value& each : project.root.membersOf("workarounds"))
        switches.set(each.name, static_cast<Switch>(each.asChoice(switchNames)), each.keyPlace());
    return switches;
}

std::string Project::resolve(const Value& written) const
{
    return writtenPathFrom(folderOf(path), written.asText());
}

std::span<const Value> Project::steps() const
{
    return root.listOf("step");
}

Project parseProject(std::string_view text, const std::string& path)
{
    Project project{path, parseToml(text, path)};
    checkKeys(project);
    return project;
}

Project loadProject(const std::string& path)
{
    return parseProject(readFile(path, {limits::projectBytes}), path);
}

Project bareProject(const std::string& source)
{
    Project project;
    project.root.set({"format"}, Value::ofSize(projectFormat));
    project.root.set({"program", "sources"}, Value::ofArray({Value::ofText(source)}));
    project.root.set({"data"}, {});
    project.root.set({"step"}, Value::ofArray({Value{}}));
    return project;
}

const Value& dataNamed(const Project& project, const std::string& name)
{
    return memberNamed(project, "data", name, "data");
}

void eraseContents(Project& project, const Path& table, std::string_view keptKey)
{
    for (const std::string_view key : split(contentKeys)) {
        if (key != keptKey)
            project.root.erase(extended(table, std::string(key)));
    }
}

void setFile(Project& project, const Path& table, const std::string& file)
{
    eraseContents(project, table, "file");
    project.root.set(extended(table, "file"), Value::ofText(pathWithin(project, file)));
}

void replaceContents(Project& project, const std::string& data, const std::string& file)
{
    dataNamed(project, data);
    setFile(project, {"data", data}, file);
    project.replaced.insert(data);
}

void setParameter(Project& project, const std::string& name, Value value)
{
    const bool hasRange = memberNamed(project, "params", name, "parameter").isTable();
    project.root.set(hasRange ? Path{"params", name, "value"} : Path{"params", name}, std::move(value));
    project.root.erase({"params", name, "tune"});
}

void moveProject(Project& project, const std::string& newPath, const Relocation& relocation)
{
    const Project old = project;
    project.path = newPath;
    if (!old.path.empty() && canonicalPath(folderOf(old.path)) == canonicalPath(folderOf(newPath)))
        return;
    const Relocation respelled = [&](const std::string& written) {
        const std::string file = old.resolve(Value::ofText(written));
        const std::string moved = relocation ? relocation(file) : file;
        return !old.path.empty() && moved == written && written.starts_with('/') ? written : pathWithin(project, moved);
    };
    const auto move = [&](const Path& path) {
        const Value* value = old.root.find(path);
        if (!value)
            return;
        std::vector<Value> moved;
        for (const Value& each : value->asList()) {
            const std::string text = respelled(each.asText());
            moved.push_back(text == each.text ? each : Value::ofText(text));
        }
        project.root.set(path, value->isArray() ? Value::ofArray(moved) : moved.at(0));
    };
    for (const char* key : {"sources", "include", "binaries"})
        move({"program", key});
    if (const Value* options = old.root.find(Path{"program", "options"}))
        moveIncludeOptions(*options, respelled, project);
    for (const char* table : {"data", "expect"}) {
        for (const Value& member : old.root.membersOf(table))
            move({table, member.name, "file"});
    }
}

std::string pathWithin(const Project& project, const std::string& file)
{
    if (project.path.empty())
        return file;
    // The last part stays as it is spelled: its ending says what the file is, whatever a link points to.
    const std::filesystem::path folder = canonicalPath(folderOf(file));
    return (folder / std::filesystem::path(file).filename())
        .lexically_proximate(canonicalPath(folderOf(project.path)))
        .string();
}

} // namespace kernlathe
