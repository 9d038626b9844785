#pragma once

#include "core/spool/Spool.h"
#include "core/tasks/Task.h"

namespace kernlathe {

/// The programs of a captured project as they are now, for the layer to build. Throws an Error if it is not a captured
/// project. The errors that Clang finds become warnings in `report`.
std::vector<spool::Replacement> replacementsOf(const Project& project, const TaskContext& context, Report& report);

} // namespace kernlathe
