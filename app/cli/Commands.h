#pragma once

#include "app/cli/Console.h"
#include "app/cli/Options.h"
#include "core/runner/Runner.h"

namespace kernlathe::cli {

// Each reports to the console and returns its status, or throws an Error.
Status batch(const Options& options, Runner& runner, Console& console);
Status bench(const Options& options, Runner& runner, Console& console);
Status check(const Options& options, Runner& runner, Console& console);
Status compare(const Options& options, Runner& runner, Console& console);
Status compile(const Options& options, Runner& runner, Console& console);
Status exportHost(const Options& options, Runner& runner, Console& console);
Status doctor(const Options& options, Runner& runner, Console& console);
Status soak(const Options& options, Runner& runner, Console& console);
Status devices(const Options& options, Runner& runner, Console& console);
Status inspect(const Options& options, Runner& runner, Console& console);
Status run(const Options& options, Runner& runner, Console& console);
Status test(const Options& options, Runner& runner, Console& console);
Status tune(const Options& options, Runner& runner, Console& console);

/// The device that the options ask for. Drivers that could not be listed are reported.
Device chosenDevice(const Options& options, Runner& runner, Console& console);

/// Completes the project of a bare file, and says what was inferred.
Report infer(Project& project, const Options& options, const Device& device, Runner& runner, Console& console);

/// The keys that `run` and `bench` share.
void putInJson(const Report& report, Json& json);
Json toJson(const Choice& choice);
Json toJson(const std::vector<WorkaroundUse>& workarounds);

/// What the kernels printed, the diagnostics, the workarounds and the tuned choice.
void showRemarks(const Report& report, Console& console);
void showWorkarounds(const Report& report, Console& console);
/// Says which data met the project's expectations, if the runs ended with that status.
void showExpectations(const Project& project, Status status, Console& console);

bool isBareFile(const Options& options);
/// The project that FILE is or, for a bare file, stands for, with the options applied.
Project projectOf(const Options& options);

} // namespace kernlathe::cli
