#pragma once

#include "core/compat/Findings.h"

namespace kernlathe {

/// What is known of a driver's faults.
struct Diagnosis {
    Decisions decisions; ///< Of rules, probes, recoveries and the user together.
    Findings findings;
    Diagnostics warnings;
    std::string hangWarning; ///< Why provoking this driver may harm the system; empty unless a rule says so.
};

} // namespace kernlathe
