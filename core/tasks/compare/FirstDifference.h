#pragma once

#include "core/tasks/compare/Comparison.h"

namespace kernlathe {

using ToleranceOfData = std::function<Tolerance(const std::string&, const Shape&)>;

/// Runs the project on both devices up to one launch after another, until some data differs by more than its tolerance.
/// After the first 64 launches it bisects. Unset if no launch is found, or a run fails.
std::optional<PartingLaunch> findPartingLaunch(const Project& project, const Device& reference, const Device& other,
                                               uint64_t launches, const ToleranceOfData& toleranceOf,
                                               const TaskContext& context);

} // namespace kernlathe
