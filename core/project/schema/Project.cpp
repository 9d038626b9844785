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

void checkFormat(const Project& project)
{
    const Value* format = project.root.find(key::format);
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
    for (const Value& parameter : root.membersOf(key::params)) {
        if (!isIdentifier(parameter.name))
            refuse(parameter.keyPlace(), "'{}' cannot be a parameter's name, which is made of letters, digits and _.",
                   parameter.name);
        if (isReservedName(parameter.name) || root.find(Path{key::data, parameter.name}))
            refuse(parameter.keyPlace(), "a parameter cannot be named '{}': {} has that name.", parameter.name,
                   isReservedName(parameter.name) ? "a built-in of expressions" : "data");
        if (!parameter.isTable())
            continue;
        checkTable(parameter, Section::Parameter);
        if (!parameter.find(key::value))
            refuse(parameter.keyPlace(), "parameter '{}' needs a value.", parameter.name);
    }
}

void checkSteps(const Value& steps)
{
    for (const Value& step : steps.asList()) {
        checkTable(step, Section::Step);
        if (!memberIn(step, Section::Step, KeyGroup::Action))
            refuse(step.place(), "a step needs one of the keys kernel, steps, reset and set.");
        for (const KeyRule& rule : projectSchema()) {
            if (rule.needsKernel && step.find(rule.name) && !step.find(key::kernel))
                refuse(step.find(rule.name)->keyPlace(), "'{}' belongs to a step that has a kernel.", rule.name);
        }
        step.membersOf(key::args);
        step.membersOf(key::set);
        if (const Value* cut = step.find(key::split))
            checkTable(*cut, Section::Split);
        if (const Value* inner = step.find(key::steps))
            checkSteps(*inner);
    }
}

void checkPrograms(const Value& root)
{
    if (root.membersOf(key::programs).size() >= limits::programs)
        refuse(root.find(key::programs)->place(), "a project may have {} programs, and this one has more.",
               limits::programs);
    for (const Path& path : programsIn(root)) {
        const Value& program = *root.find(path);
        if (!isIdentifier(program.name))
            refuse(program.keyPlace(), "'{}' cannot be a program's name, which is made of letters, digits and _.",
                   program.name);
        checkTable(program, Section::Program);
        program.membersOf(key::defines);
    }
}

void checkKeys(const Project& project)
{
    const Value& root = project.root;
    checkFormat(project);
    checkTable(root, Section::Root);
    if (!root.find(key::program))
        refuse({project.path, 1}, "the project has no [program]. Name its sources there.");
    checkPrograms(root);
    if (const Value* tune = root.find(key::tune))
        checkTable(*tune, Section::Tune);
    checkParameters(root);
    for (const Value& data : root.membersOf(key::data)) {
        checkTable(data, Section::Data);
        if (const Value* random = data.find(key::random))
            checkTable(*random, Section::Random);
    }
    if (const Value* steps = root.find(key::step))
        checkSteps(*steps);
    for (const Value& expectation : root.membersOf(key::expect)) {
        checkTable(expectation, Section::Expectation);
        if (!memberIn(expectation, Section::Expectation, KeyGroup::Contents))
            refuse(expectation.place(), "[expect.{}] needs one of the keys file, values, fill and formula.",
                   expectation.name);
    }
    if (const Value* play = root.find(key::play)) {
        checkTable(*play, Section::Play);
        play->membersOf(key::carry);
    }
    for (const Value& view : root.membersOf(key::view)) {
        checkTable(view, Section::View);
        if (const Value* kind = view.find(key::as))
            kind->asChoice(viewNames);
    }
    switchesOf(project);
}

void moveIncludeOptions(const Value& options, const Path& path, const Relocation& respelled, Project& project)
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
    project.root.set(path, Value::ofText(joined(words, " ")));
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
    for (const Value& each : project.root.membersOf(key::workarounds))
        switches.set(each.name, static_cast<Switch>(each.asChoice(switchNames)), each.keyPlace());
    return switches;
}

std::string Project::resolve(const Value& written) const
{
    return writtenPathFrom(folderOf(path), written.asText());
}

std::vector<std::string> Project::filesAt(const Path& where) const
{
    std::vector<std::string> files;
    const Value* value = root.find(where);
    for (const Value& each : value ? value->asList() : std::span<const Value>()) {
        if (each.isText())
            files.push_back(resolve(each));
    }
    return files;
}

std::span<const Value> Project::steps() const
{
    return root.listOf(key::step);
}

std::span<const Value> Project::carries() const
{
    const Value* play = root.find(key::play);
    return play ? play->membersOf(key::carry) : std::span<const Value>();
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
    project.root.set({key::format}, Value::ofSize(projectFormat));
    project.root.set({key::program, key::sources}, Value::ofArray({Value::ofText(source)}));
    project.root.set({key::data}, {});
    project.root.set({key::step}, Value::ofArray({Value{}}));
    return project;
}

const Value& dataNamed(const Project& project, const std::string& name)
{
    return memberNamed(project, key::data, name, "data");
}

void eraseContents(Project& project, const Path& table, std::string_view keptKey)
{
    for (const std::string& name : keysIn(Section::Data, KeyGroup::Contents)) {
        if (name != keptKey)
            project.root.erase(extended(table, name));
    }
}

void setFile(Project& project, const Path& table, const std::string& file)
{
    eraseContents(project, table, key::file);
    project.root.set(extended(table, key::file), Value::ofText(pathWithin(project, file)));
}

void replaceContents(Project& project, const std::string& data, const std::string& file)
{
    dataNamed(project, data);
    setFile(project, {key::data, data}, file);
    project.replaced.insert(data);
}

void setParameter(Project& project, const std::string& name, Value value)
{
    const bool hasRange = memberNamed(project, key::params, name, "parameter").isTable();
    project.root.set(hasRange ? Path{key::params, name, key::value} : Path{key::params, name}, std::move(value));
    project.root.erase({key::params, name, key::tune});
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
    for (const NamedPath& named : pathsNamedIn(old.root)) {
        const Value& value = *old.root.find(named.key);
        std::vector<Value> moved;
        for (const Value& each : value.asList()) {
            const std::string text = respelled(each.asText());
            moved.push_back(text == each.text ? each : Value::ofText(text));
        }
        project.root.set(named.key, value.isArray() ? Value::ofArray(moved) : moved.at(0));
    }
    for (const Path& program : programsIn(old.root)) {
        if (const Path path = extended(program, key::options); old.root.find(path))
            moveIncludeOptions(*old.root.find(path), path, respelled, project);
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
