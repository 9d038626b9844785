#pragma once

#include "core/model/Program.h"
#include "core/project/schema/Project.h"

namespace kernlathe {

// Changes to a project's structure. A change that cannot be made throws an Error.

/// The paths of the items of a list such as {"step"}. One value that stands for the list is its only item.
std::vector<Path> itemsIn(const Value& root, const Path& list);

/// The steps that launch a kernel, those in groups too, in order.
std::vector<Path> kernelSteps(const Value& root);

/// The path of the first value that the file has on that line; empty if there is none.
Path pathAt(const Value& root, int line);

/// Makes a list of the value at that path, if it is none, and adds the item. Returns the item's path.
Path appendTo(Value& root, const Path& list, Value item);

/// Removes the step, and the group that it leaves empty.
void removeStep(Value& root, Path step);

/// Changes the item's place with the one before or after it, if there is one.
void moveItem(Value& root, const Path& item, bool down);

/// Adds a step of the first kernel that no step launches yet, or else of the last.
Path addKernelStep(Project& project, const Path& list, const Program& program);

/// Sets `kernel` and `program`.
void nameKernel(Value& root, const Path& step, std::string_view qualified);

/// Gives the step that kernel, and the arguments and range that follow: its first input is what the steps before it
/// wrote last, and its outputs are new data.
void setStepKernel(Project& project, const Path& step, const Kernel& kernel, const Program& program);

/// `wanted`, or that with a number after it if data or a parameter has the name.
std::string freshName(const Project& project, const std::string& wanted);

/// Whether a parameter or data has that name.
bool isDeclared(const Project& project, const std::string& name);

/// Whether an expression, an argument or an expectation has that name in it. With "mouse", `mouse.x` counts.
bool isMentioned(const Project& project, const std::string& name);

/// Follows the renaming of something in the program's source: a kernel, its parameter, a field of a struct argument, or
/// the type of some data.
void followRenaming(Project& project, const Program& program, const NameUses& renamed, const std::string& to);

/// Renames data or a parameter, wherever it is named and in all expressions. With `program`, kernels keep what they
/// took by name.
void rename(Project& project, const std::string& from, const std::string& to, const Program* program = nullptr);

} // namespace kernlathe
