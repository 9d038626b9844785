#pragma once

#include "core/project/plan/Scope.h"

namespace kernlathe {

/// One member of a step's `set`. Its key names data, an element or a part of one, as in "state[0].position".
DataWrite planWrite(const Value& member, const Plan& plan, const Names& names, const Scope& scope);

} // namespace kernlathe
