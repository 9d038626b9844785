#pragma once

#include "core/project/schema/Keys.h"
#include "core/toml/Value.h"

#include <array>

namespace kernlathe {

/// The kinds of table in a project file.
enum class Section : uint8_t {
    Root,
    Program,
    Parameter,
    Tune,
    Data,
    Random,
    Step,
    Split,
    Sampler,
    LocalMemory,
    Pointer,
    Expectation,
    Play,
    View
};

/// A table may have at most one key of each group.
enum class KeyGroup : uint8_t { None, Element, Size, Contents, Action };

/// One row of the schema: a key that a kind of table may have.
struct KeyRule {
    enum class Holds : uint8_t {
        Table,      ///< Or a list of tables.
        Expression, ///< Numbers, truth values, expressions or names of data, alone or in lists.
        Word,       ///< Text that means only itself, such as "pinned" or a type.
        File,       ///< Paths, from the project's folder.
        Folder,
        Template ///< Text in which each {expression} is replaced.
    };

    Section section;
    std::string_view name;
    Holds holds;
    KeyGroup group = KeyGroup::None;
    bool needsKernel = false; ///< A step may have it only if the step launches a kernel.
};

std::span<const KeyRule> projectSchema();

/// The keys of that group, in the schema's order.
std::vector<std::string> keysIn(Section section, KeyGroup group);

/// The table's member that belongs to that group, or null. Throws an Error if there are two.
const Value* memberIn(const Value& table, Section section, KeyGroup group);

/// Throws an Error if the table has a key that it may not have, or two keys of one group.
void checkTable(const Value& table, Section section);

/// Where a project names a file or a folder.
struct NamedPath {
    Path key; ///< Its value is one path or a list of them. While the project is being edited, it may be anything.
    Section section;
    bool isFolder = false;
};

/// The paths of [program] and of each table under [programs].
std::vector<Path> programsIn(const Value& root);

/// All but the folders after -I in a program's options.
std::vector<NamedPath> pathsNamedIn(const Value& root);

// The words that some keys take. The others are beside their enums in core/model.
inline constexpr std::array<std::string_view, 2> goalNames{"kernel", "total"};
inline constexpr std::array<std::string_view, 3> accessNames{"read", "write", "read-write"};
inline constexpr std::array<std::string_view, 2> splitNames{"elements", "rows"};
inline constexpr std::array<std::string_view, 2> restNames{"by-name", "null"};
inline constexpr std::array<std::string_view, 2> filterNames{"nearest", "linear"};

/// How the window shows some data.
enum class ViewKind : uint8_t { Picture, Table, Line, Bars, Histogram, Scatter };
inline constexpr std::array<std::string_view, 6> viewNames{"picture", "table", "line", "bars", "histogram", "scatter"};

} // namespace kernlathe
