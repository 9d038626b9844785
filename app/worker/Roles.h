#pragma once

#include "core/platform/ParentProcess.h"

namespace kernlathe {

/// Loads the driver that the environment names, and runs plans on it.
[[noreturn]] void serveDriver(ProcessLink link);

/// Stands in for a runner on another machine: holds its data, and supervises a worker for each driver.
[[noreturn]] void serveHost();

} // namespace kernlathe
