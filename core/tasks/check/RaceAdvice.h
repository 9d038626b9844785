#pragma once

#include "core/tasks/check/SimulatorLog.h"

namespace kernlathe {

/// Ends the sentence of each race with what is likely to fix it.
void adviseOnRaces(std::vector<Fault>& faults, bool hasMemoryFences);

} // namespace kernlathe
