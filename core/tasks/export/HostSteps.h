#pragma once

#include "core/model/Device.h"
#include "core/model/Plan.h"
#include "core/tasks/export/HostTypes.h"

namespace kernlathe {

/// The statements of a host program that do the plan's steps, indented by one level. `variables` has the identifier of
/// each data. Throws an Error for the few things that a host program cannot compute.
std::string hostStepsOf(const Plan& plan, const Program& program, const Device& device,
                        const std::vector<std::string>& variables, HostText text, HostTypes& types);

} // namespace kernlathe
