#pragma once

#include "core/compat/Decisions.h"
#include "core/model/Program.h"
#include "core/model/RunOptions.h"

namespace kernlathe {

class DriverProber;
class Frontend;
class Machines;

/// The sources, with what the driver's known faults and the user's switches say about how Clang should read them.
Sources withReadingOptions(Sources sources, const Decisions& decisions, const Switches& switches);

/// Has Clang read the sources as that device's driver does. The driver is asked for the macros that the sources depend
/// on. Where the two may still differ, or Clang finds errors, the driver builds the program and its answer wins.
/// The report gets the diagnostics, and the status of a build that failed. Throws an Error if a file cannot be read.
std::shared_ptr<const Program> readAsDriver(Sources sources, const Device& device, const RunOptions& runOptions,
                                            DriverProber& prober, Frontend& frontend, Machines& machines,
                                            Report& report);

} // namespace kernlathe
