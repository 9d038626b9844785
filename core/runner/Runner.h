#pragma once

#include "core/model/Instrumented.h"
#include "core/model/Optimised.h"
#include "core/model/RunOptions.h"
#include "core/project/plan/Planner.h"
#include "core/runner/Diagnosis.h"

#include <mutex>

namespace kernlathe {

class DriverProber;
class Frontend;
class Streamer;
class Machines;

/// The way to Clang and to the drivers. Both work in helper processes, so nothing that they or a kernel do can harm the
/// caller. What has not changed since the last run is not read, built, pinned or uploaded again.
///
/// Any thread may call any function, and the calls take turns. execute() returns its failures in a Report. All other
/// functions throw an Error, and add their warnings and logs to the Report that they are given.
class Runner {
public:
    Runner();
    ~Runner();
    Runner(const Runner&) = delete;
    Runner& operator=(const Runner&) = delete;

    /// Those of the options' hosts, the best first.
    DeviceList listDevices(const RunOptions& runOptions = {});
    /// For a caller who will use only one device. Clang loads while the drivers are listed, and afterwards the other
    /// drivers' workers end. `choose` may throw.
    Device openDevice(const std::function<Device(const DeviceList&)>& choose, const RunOptions& runOptions = {});

    /// What the rules and earlier runs say about the driver. Nothing is run.
    Diagnosis diagnose(const Device& device, const Switches& switches = {});
    /// The same, after all probes that are safe for the device have run again.
    Diagnosis probe(const Device& device, bool forgetsRecoveries = false, const RunOptions& runOptions = {});

    /// Has Clang alone read the sources, with the driver's macros as far as those are known. Errors in the source do
    /// not throw: they are among the Program's diagnostics.
    std::shared_ptr<const Program> read(const Sources& sources, const std::optional<Device>& device,
                                        const RunOptions& runOptions = {});
    /// Has Clang read the sources as the driver does. Where the two disagree, the driver wins.
    std::shared_ptr<const Program> compile(Sources sources, const Device& device, Report& report,
                                           const RunOptions& runOptions = {});
    /// Compiles to SPIR or SPIR-V for the device's address width, macros and extensions. No driver is asked.
    Binary compileOffline(Sources sources, const Device& device, Code::Form form, Report& report,
                          const RunOptions& runOptions = {});

    /// Has Clang rewrite the code so that those kernels report on themselves.
    std::shared_ptr<const Instrumented> instrument(const Code& code, const Sources& sources, const Device& device,
                                                   Instruments instruments, const std::vector<std::string>& kernels,
                                                   const RunOptions& runOptions = {});

    /// See moveOffsetsIntoKernels(). It is for a plan that does not go through execute().
    void applyOffsets(Plan& plan, const Program& program, const Device& device, const RunOptions& runOptions = {});

    /// What becomes of the job's kernels that have a recipe. Nothing is run but probes.
    Optimised optimise(const Job& job, const Device& device, const RunOptions& runOptions = {});
    /// Throws an Error unless the job's plan suits the device, whole or streamed. Its data needs no memory yet.
    void checkFit(const Job& job, const Device& device, const RunOptions& runOptions = {});

    /// For all memory of the jobs that are given to execute().
    const Allocator& allocator() const;
    /// Runs the job with its rewrites and under the workarounds that the driver needs, and checks its expectations. The
    /// user's rules count as they were at the last call of compile() or diagnose().
    Report execute(const Job& job, const Device& device, const RunOptions& runOptions = {});
    /// The plan that execute() would give the driver, with all rewrites and workarounds applied, but not streamed. Only
    /// probes are run.
    Plan patchedPlan(const Job& job, const Device& device, Report& report, const RunOptions& runOptions = {});

private:
    Report runRewritten(const Job& job, const Device& device, const RunOptions& runOptions);

    std::mutex m_turn;
    std::unique_ptr<Frontend> m_frontend;
    std::unique_ptr<Machines> m_machines;
    std::unique_ptr<DriverProber> m_prober;
    std::unique_ptr<Streamer> m_streamer;
};

} // namespace kernlathe
