#pragma once

#include "core/project/edit/Inference.h"

namespace kernlathe {

/// Keeps a project of one step in line with a kernel that is being edited: takes out the arguments and fields that the
/// kernel no longer has, binds `picture`, if there is one, to its first input, and completes the step.
/// Other projects lose such arguments too, and have their first input replaced by the picture.
/// `writtenData` keeps the element that its table gives it, as it does on the command line.
Inference adaptStep(Project& project, const Program& program, const std::string& picture,
                    const std::set<std::string>& writtenData = {});

/// Undoes an Inference, except where the values have been changed since, so that it can be made afresh.
void retract(Project& project, const Inference& inference);

} // namespace kernlathe
