#pragma once

#include "core/spool/Spool.h"

namespace kernlathe::layer {

/// Adds the files that the unit includes by their names, under any condition. A program may delete them once it is
/// built.
void addIncludes(const spool::Unit& unit, spool::Program& program);

} // namespace kernlathe::layer
