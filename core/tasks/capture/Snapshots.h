#pragma once

#include "core/tasks/capture/Capture.h"
#include "core/tasks/capture/CapturedLaunch.h"

namespace kernlathe {

struct Snapshots {
    std::vector<CapturedLaunch> chosen; ///< By index.
    std::vector<CapturedLaunch> others; ///< Those that were not chosen and did not end, or that the driver refused.
    Diagnostics warnings;
};

/// Their data stays in the spool until it is asked for.
Snapshots readSnapshots(const std::string& spoolFolder);

} // namespace kernlathe
