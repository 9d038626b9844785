#pragma once

#include "core/base/OutputCheck.h"
#include "core/formats/DataWriter.h"
#include "core/project/plan/Planner.h"

namespace kernlathe {

/// A check that knows all that a run of the project reads. Without the program it knows no included files.
OutputCheck outputCheckOf(const Project& project, const Program* program);

/// The job's outputs that are to go to those files. Throws an Error if one cannot be written there, or fails `check`.
std::vector<Output> checkedOutputs(const Job& job, const std::map<std::string, std::string>& saveAs,
                                   OutputCheck check = {});

/// As writeData, with its warnings as diagnostics.
Diagnostics writeOutputs(const std::vector<Output>& outputs);

} // namespace kernlathe
