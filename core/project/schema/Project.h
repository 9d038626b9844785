#pragma once

#include "core/formats/CallerArray.h"
#include "core/model/Workaround.h"
#include "core/project/schema/Schema.h"

#include <functional>
#include <map>
#include <set>

namespace kernlathe {

class Relay;

/// The format of project files that this version reads and writes.
constexpr int projectFormat = 1;

/// The pointer, in pixels of the picture that the window shows.
struct Mouse {
    int64_t x = 0;
    int64_t y = 0;
    bool isDown = false;

    bool operator==(const Mouse&) const = default;
};

/// A project as its file has it. docs/project-file.md describes the keys.
struct Project {
    std::string path; ///< Empty if it has no file; its paths then start from the current folder.
    Value root;
    std::map<std::string, std::string> unsaved; ///< Source text to use in place of a file, by canonical path.
    std::set<std::string> replaced;             ///< Data whose file came from outside, and brings its own size.
    /// Data to use in place of a file, by the path as the project has it. See ProjectBuilder.
    std::map<std::string, Array> unsavedData;
    uint64_t frame = 0; ///< With `mouse`, what expressions get for those names.
    Mouse mouse;
    /// By the name of the data whose contents they replace. They must not change while this Project is in use.
    std::map<std::string, std::shared_ptr<const CallerArray>> arrays;
    Relay* relay = nullptr; ///< For the arrays of one run. Without one, they are copied when the run is planned.

    /// A path that the project gives, as this process must spell it.
    std::string resolve(const Value& written) const;
    /// The files under that key, resolved. Values that are not text are left out.
    std::vector<std::string> filesAt(const Path& where) const;
    std::span<const Value> steps() const;
    /// The members of `carry` in [play]. Each is named after the data that starts with what its text names.
    std::span<const Value> carries() const;
};

/// Throws an Error for an unknown key, a newer format and the like. Values are checked when they are used.
Project parseProject(std::string_view text, const std::string& path);
Project loadProject(const std::string& path);

/// What its [workarounds] says.
Switches switchesOf(const Project& project);

/// One source file, and one step that still lacks its kernel and arguments.
Project bareProject(const std::string& source);

/// The table of that data. Throws an Error that suggests another name.
const Value& dataNamed(const Project& project, const std::string& name);

/// Removes `file`, `values` and the like from the table of some data or expectation.
void eraseContents(Project& project, const Path& table, std::string_view keptKey = {});

/// Makes the file that table's contents.
void setFile(Project& project, const Path& table, const std::string& file);

/// Gives the data the contents of another file.
void replaceContents(Project& project, const std::string& data, const std::string& file);
/// A parameter that is set from outside is not tuned.
void setParameter(Project& project, const std::string& name, Value value);

/// Gives the new place of a file or a folder.
using Relocation = std::function<std::string(const std::string&)>;

/// Rewrites the project's relative paths for its new place; with a relocation, all its paths.
void moveProject(Project& project, const std::string& newPath, const Relocation& relocation = {});

/// The path as the project should have it: relative to its file, if it has one.
std::string pathWithin(const Project& project, const std::string& file);

} // namespace kernlathe
