#pragma once

#include "core/model/Program.h"
#include "core/project/plan/Expression.h"
#include "core/project/schema/Project.h"

namespace kernlathe {

/// What the project's [program] says, with its expressions replaced.
Sources sourcesOf(const Project& project, const Names& names);

/// One for each {expression} in `options`, where the writer may expect it to be replaced as it is in `defines`.
Diagnostics warningsOfOptions(const Project& project);

} // namespace kernlathe
