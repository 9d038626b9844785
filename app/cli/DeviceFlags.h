#pragma once

#include "app/cli/Console.h"
#include "app/cli/Flags.h"

namespace kernlathe::cli {

/// --device and --workaround.
struct DeviceFlags {
    void addTo(Flags& flags, RunOptions& options);
    /// The device that --device asks for, or else the best. Drivers that could not be listed are reported.
    Device open(const TaskContext& context, Console& console) const;

    std::string wanted;
};

} // namespace kernlathe::cli
