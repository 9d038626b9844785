#pragma once

#include "core/model/Device.h"
#include "core/project/plan/Scope.h"

namespace kernlathe {

/// Resolves the steps against the program's signatures and the plan's data. Warnings go to the scope.
std::vector<Step> planSteps(std::span<const Value> steps, const Plan& plan, const Device& device, Scope& scope);

} // namespace kernlathe
