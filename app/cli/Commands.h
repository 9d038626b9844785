#pragma once

#include "app/cli/Console.h"
#include "app/cli/Options.h"
#include "core/runner/Runner.h"

namespace kernlathe::cli {

// Each reports to the console and returns its status, or throws an Error.
Status devices(const Options& options, Runner& runner, Console& console);
Status inspect(const Options& options, Runner& runner, Console& console);
Status run(const Options& options, Runner& runner, Console& console);
Status test(const Options& options, Runner& runner, Console& console);

/// The device that the options ask for. Drivers that could not be listed are reported.
Device chosenDevice(const Options& options, Runner& runner, Console& console);

bool isBareFile(const Options& options);
/// The project that FILE is or, for a bare file, stands for, with the options applied.
Project projectOf(const Options& options);

} // namespace kernlathe::cli
