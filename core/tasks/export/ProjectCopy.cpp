#include "core/tasks/export/ProjectCopy.h"

#include "core/base/FileWriter.h"
#include "core/base/Files.h"
#include "core/base/Refuse.h"
#include "core/base/Text.h"
#include "core/toml/Toml.h"

#include <algorithm>
#include <filesystem>

namespace kernlathe {
namespace {

namespace fs = std::filesystem;

/// A link keeps its own name, by which other files know it.
fs::path placeOf(const std::string& path)
{
    return fs::is_directory(path) ? fs::path(canonicalPath(path))
                                  : canonicalPath(folderOf(path)) / fs::path(path).filename();
}

bool holds(const fs::path& folder, const fs::path& path)
{
    return std::mismatch(folder.begin(), folder.end(), path.begin(), path.end()).first == folder.end();
}

std::set<fs::path> filesOf(const Project& project, const std::string& savedText, const Outline& outline)
{
    std::set<fs::path> files;
    for (const auto& [path, stamp] : outline.program->stamps) {
        if (fs::is_regular_file(path))
            files.insert(placeOf(path));
    }
    for (const auto& [path, text] : project.unsaved)
        files.insert(path);
    const Value saved = parseToml(savedText, project.path);
    for (const NamedPath& named : pathsNamedIn(project.root)) {
        const Value& file = *project.root.find(named.key);
        const Value* before = saved.find(named.key);
        if (named.section != Section::Program && before && file == *before && !file.asText().starts_with('/') &&
            fs::is_regular_file(project.resolve(file)))
            files.insert(placeOf(project.resolve(file)));
    }
    return files;
}

/// Has the project state the type and size that it has worked out for its callers' arrays, and no contents.
void describeArrays(Project& project, const Outline& outline)
{
    for (const auto& [name, array] : project.arrays) {
        const Path table{key::data, name};
        const Shape& shape = outline.shapes.at(name);
        eraseContents(project, table);
        for (const char* stated : {key::count, key::type, key::pixels})
            project.root.erase(extended(table, stated));
        project.root.set(extended(table, shape.element.channels == Channels::None ? key::type : key::pixels),
                         Value::ofText(shape.element.name));
        project.root.set(extended(table, key::size), Value::ofSizes(shape.extent));
    }
}

void stageArrays(Project& project, const Outline& outline, std::set<fs::path> taken, FileWriter& writer)
{
    for (const auto& [name, contents] : outline.report.inputs) {
        if (!project.arrays.contains(name))
            continue;
        std::string stem = isIdentifier(name) ? name : "data";
        while (!taken.insert(fs::path(project.path).replace_filename(stem + ".npy")).second)
            stem += '_';
        project.root.set({key::data, name, key::file}, Value::ofText(stem + ".npy"));
        Warnings none;
        stageData({project.resolve(Value::ofText(stem + ".npy")), contents}, writer, none);
    }
}

std::string stageCopy(Project project, const std::string& savedText, const fs::path& folder, ProjectRunner& projects,
                      FileWriter& writer)
{
    const Outline outline = projects.outline(project, {});
    if (!outline.program || (!project.arrays.empty() && outline.report.status != Status::Ok)) {
        const Diagnostic* error = firstError(outline.report.diagnostics);
        const Diagnostic& why = error ? *error : outline.report.diagnostics.at(0);
        refuse(why.place, "no copy is made: {}", why.message);
    }
    describeArrays(project, outline);
    const std::set<fs::path> files = filesOf(project, savedText, outline);
    const bool isBare = project.path.empty();
    fs::path own =
        placeOf(isBare ? project.root.find(Path{key::program, key::sources})->asList()[0].asText() : project.path);
    fs::path root = own.parent_path();
    while (!std::ranges::all_of(files, [&](const fs::path& file) { return holds(root, file); }))
        root = root.parent_path();
    const auto copyOf = [&](const fs::path& path) {
        return (folder / path.lexically_relative(root)).lexically_normal();
    };

    std::set<fs::path> copies;
    for (const fs::path& file : files) {
        copies.insert(copyOf(file));
        writer.makeFolder(copyOf(file).parent_path());
        if (const auto unsaved = project.unsaved.find(canonicalPath(file)); unsaved != project.unsaved.end())
            writer.add(copyOf(file), unsaved->second);
        else
            writer.addCopy(copyOf(file), file);
    }
    // A source in which no kernel has been seen has no project yet.
    if (isBare && project.steps().size() == 1 && project.steps()[0].items.empty())
        return copyOf(own);
    if (isBare)
        own.replace_extension(".klathe");
    writer.makeFolder(copyOf(own).parent_path());
    moveProject(project, copyOf(own), [&](const std::string& path) {
        const fs::path place = placeOf(path);
        const bool isCopied = std::ranges::any_of(files, [&](const fs::path& file) { return holds(place, file); });
        return isCopied && holds(root, place) ? copyOf(place).string() : path;
    });
    stageArrays(project, outline, copies, writer);
    const std::string text = patchToml(savedText, project.root);
    parseProject(text, project.path); // What could not be opened again is not written.
    writer.add(project.path, text);
    return project.path;
}

} // namespace

std::string copyProject(const Project& project, const std::string& savedText, const std::string& folder,
                        ProjectRunner& projects)
{
    std::error_code ignored;
    if (fs::exists(folder, ignored) && !(fs::is_directory(folder, ignored) && fs::is_empty(folder, ignored)))
        refuse({}, "'{}' exists already. Give the copy a folder of its own.", folder);
    try {
        FileWriter writer(Durability::Work);
        std::string path = stageCopy(project, savedText, canonicalPath(folder), projects, writer);
        writer.commit();
        return path;
    } catch (const fs::filesystem_error& failure) {
        refuse({}, "cannot copy '{}': {}.", failure.path1().string(), failure.code().message());
    }
}

} // namespace kernlathe
