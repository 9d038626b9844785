#pragma once

#include "core/project/edit/Inference.h"
#include "core/project/plan/Tunables.h"
#include "core/runner/Diagnosis.h"
#include "core/runner/Outputs.h"
#include "core/runner/RunOptions.h"

#include <mutex>

namespace kernlathe {

class DriverProber;
class Frontend;
class Workers;

/// A program that is ready to plan with, if the report's status is Ok.
struct Compiled {
    std::shared_ptr<const Program> program;
    Report report;
};

/// A SPIR or SPIR-V file's bytes, if the report's status is Ok.
struct CompiledBinary {
    std::string bytes;
    std::shared_ptr<const Program> program;
    Report report;
};

/// What can be said of a project without running it.
struct Outline {
    Report report;                          ///< Its inputs are the data that comes from files.
    std::shared_ptr<const Program> program; ///< Null if the sources cannot be read.
    Inference inference;
    std::map<std::string, Shape> shapes; ///< Of the data that has no mistake.
    std::map<std::string, Bytes> pins;   ///< Likewise; 0 for all of the data.
    std::map<std::string, ParameterRange> ranges;
};

struct OutlineRequest {
    std::optional<Device> device;
    bool mayBuild = false; ///< Lets the device's driver decide where Clang finds errors.
    /// May change the project once its program is known and sound; see completeStep and adaptStep.
    std::function<Inference(Project&, const Program&)> infer;
};

struct RunRequest {
    Wanted wanted;
    std::map<std::string, std::string> saveAs; ///< Data to write to files, whose paths are checked before any launch.
    /// Keeps this run's data, in place of the Runner's cache. Its memory must be from allocateShared. Runs that each
    /// have their own may be called on several threads: they read and write files at once, and take turns on the
    /// device.
    DataCache* cache = nullptr;
};

/// The way to run kernels. Drivers and Clang work in helper processes, so nothing that they or a kernel do can harm the
/// caller: failures come back in Reports. What did not change since the last run is not read, built, pinned or
/// uploaded again. One thread at a time may use a Runner.
class Runner {
public:
    Runner();
    ~Runner();
    Runner(const Runner&) = delete;
    Runner& operator=(const Runner&) = delete;

    /// Throws an Error if it is stopped.
    DeviceList listDevices(const RunOptions& runOptions = {});

    /// For a caller who will use one device: Clang loads while the drivers are listed, and the other drivers then give
    /// their memory back. `choose` may throw.
    Device openDevice(const std::function<Device(const DeviceList&)>& choose, const RunOptions& runOptions = {});

    /// What rules and earlier runs say of the driver; nothing is run. Throws an Error for a mistake in the user's
    /// rules.
    Diagnosis knownOf(const Device& device, const Switches& switches = {});

    /// Runs all probes that are safe for the device anew. Throws as knownOf() does, or if it is stopped.
    Diagnosis examine(const Device& device, bool forgetsRecoveries = false, const RunOptions& runOptions = {});

    /// Compiles the project's sources for that device's address width, macros and extensions. No driver is asked.
    CompiledBinary compileOffline(const Project& project, const Device& device, Code::Form form,
                                  const RunOptions& runOptions = {});

    /// Has Clang alone read the sources, with those of the driver's macros that are known by now.
    /// Throws an Error if a file cannot be read.
    std::shared_ptr<const Program> read(Sources sources, const std::optional<Device>& device,
                                        const RunOptions& runOptions = {});

    Outline outline(Project& project, const OutlineRequest& request, const RunOptions& runOptions = {});
    /// Has the driver build the project's program, and launches nothing. The report has the details of the driver.
    Report build(const Project& project, const Device& device, const RunOptions& runOptions = {});
    Report run(const Project& project, const Device& device, const RunRequest& request = {},
               const RunOptions& runOptions = {});

    // The parts of run(), for callers who make or change Jobs themselves.

    /// Clang reads the sources as the driver does. Where the two disagree, the driver wins.
    Compiled compile(const Sources& sources, const Device& device, const RunOptions& runOptions = {});
    /// Applies the tuner's winner, if there is one. Returns nothing if the project cannot run, and `report` says why.
    std::optional<Job> plan(const Project& project, const Device& device, const Wanted& wanted, Report& report,
                            const RunOptions& runOptions = {}, DataCache* ownCache = nullptr);

    /// Returns nothing if the project has a mistake, and `report` says why.
    std::optional<TuningTerms> tuningTerms(const Project& project, const Device& device, Report& report,
                                           const RunOptions& runOptions = {});
    /// Runs the plan, whose memory must be from allocateShared, under the workarounds needed, and checks the
    /// expectations. The user's rules count as they were when a job was last planned.
    Report execute(const Job& job, const Device& device, const RunOptions& runOptions = {});

    /// The plan as execute() would hand it to the driver, with its rewrites and remedies, which are listed in `report`.
    /// Only probes are run. Throws an Error.
    Plan patchedPlan(const Job& job, const Device& device, Report& report, const RunOptions& runOptions = {});

private:
    /// With what the switches and the device's known faults say of how to read them.
    Sources sourcesFor(Sources sources, const std::optional<Device>& device, const RunOptions& runOptions);
    Analyser analyser(const Device& device, Report& report, const RunOptions& runOptions);

    std::unique_ptr<Frontend> m_frontend;
    std::unique_ptr<Workers> m_workers;
    std::unique_ptr<DriverProber> m_prober;
    DataCache m_cache;
    std::mutex m_turn; ///< Guards the helpers and the records in what run() calls.
};

} // namespace kernlathe
