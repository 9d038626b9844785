#pragma once

#include "core/project/plan/Scope.h"

namespace kernlathe {

/// Checks that the step gives each of the kernel's parameters and no other, and returns their values in order.
std::vector<Value> argumentValues(const Value& root, const Value& step, const Kernel& kernel);

/// Binds one parameter. What is allowed but is most likely a mistake gets a warning in the scope.
Argument planArgument(const Value& value, const Parameter& parameter, const Plan& plan, const Names& names,
                      Scope& scope);

} // namespace kernlathe
