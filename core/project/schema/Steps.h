#pragma once

#include "core/model/Program.h"
#include "core/project/schema/Schema.h"

// What the table of a step means, for the planner and the forms alike.

namespace kernlathe {

/// The kernel that the step names, with its program in front if that is a further one. It may hold {expressions}.
std::string launchedName(const Value& step);

/// Null if the program has no such kernel. A name with an expression gives the first kernel that it could stand for.
const Kernel* kernelOf(const Value& step, const Program& program);

/// The argument that the step's `rest` gives a parameter that `args` leaves out.
std::optional<Value> restArgument(const Value& root, const Value& step, const Parameter& parameter);

/// The name of the data in an argument for a pointer, with an offset or without. Null if it names none.
const Value* dataNameIn(const Value& argument);

} // namespace kernlathe
