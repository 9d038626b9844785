#pragma once

#include "app/cli/Console.h"
#include "app/cli/Flags.h"

namespace kernlathe::cli {

/// --device, --host and --workaround.
struct DeviceFlags {
    void addTo(Flags& flags, RunOptions& options);
    /// The device that --device asks for, or else the best. Drivers that could not be listed are reported.
    Device open(const TaskContext& context, Console& console) const;

    std::string wanted;
};

/// The same flags for a command that spreads its work over devices, and does without hosts that fail.
struct SpreadFlags {
    void addTo(Flags& flags, RunOptions& options);
    /// See chooseDevices.
    std::vector<Device> open(const TaskContext& context, Console& console) const;

    std::vector<std::string> wanted;
};

} // namespace kernlathe::cli
