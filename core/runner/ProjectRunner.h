#pragma once

#include "core/project/edit/Inference.h"
#include "core/project/plan/Tunables.h"
#include "core/runner/Outputs.h"
#include "core/runner/Runner.h"

namespace kernlathe {

/// What can be said of a project without running it.
struct Outline {
    Report report;                          ///< Its inputs are the data that comes from files or arrays.
    std::shared_ptr<const Program> program; ///< Null if the sources cannot be read.
    Inference inference;
    std::map<std::string, Shape> shapes; ///< Of the data that has no mistake.
    std::map<std::string, Bytes> pins;   ///< Likewise. A pin of 0 means all of the data.
    std::map<std::string, ParameterRange> ranges;
    std::map<std::string, Number> values; ///< Of each expression that is the same throughout a run, by its text.
    std::set<std::string> unused;         ///< Data and parameters that nothing names.
    double frameRate = 0;
};

struct OutlineRequest {
    std::optional<Device> device;
    bool mayBuild = false; ///< Where Clang finds errors, the device's driver builds the program and decides.
    /// Called if the program has no errors, and may change the project; see completeStep and adaptStep.
    std::function<Inference(Project&, const Program&)> infer;
    bool wantsNames = false; ///< Asks for the Outline's `values` and `unused`.
};

/// Plans and runs projects on a Runner. It keeps their data from run to run, so that files are not read again.
///
/// It belongs to one thread. Threads that have one each can share a Runner: they read and write their files at the
/// same time, and take turns on the device.
class ProjectRunner {
public:
    explicit ProjectRunner(Runner& runner) : m_runner(runner), m_cache(runner.allocator()) {}

    Runner& runner() const { return m_runner; }

    Outline outline(Project& project, const OutlineRequest& request, const RunOptions& runOptions = {});

    /// Plans the project, executes it, and writes the data that `saveAs` names. Those paths are checked before any
    /// launch.
    Report run(const Project& project, const Device& device, Wanted wanted = {}, const RunOptions& runOptions = {},
               const std::map<std::string, std::string>& saveAs = {});

    // The following functions throw an Error. `report` gets the build's log and diagnostics.

    /// Applies the tuner's winner, if there is one.
    Job plan(const Project& project, const Device& device, const Wanted& wanted, Report& report,
             const RunOptions& runOptions = {});
    std::shared_ptr<const Program> compile(const Project& project, const Device& device, Report& report,
                                           const RunOptions& runOptions = {});
    TuningTerms tuningTerms(const Project& project, const Device& device, Report& report,
                            const RunOptions& runOptions = {});

    /// Data files are read before the Runner is first needed, so that another thread can use the device meanwhile.
    bool readsFilesFirst = false;

private:
    Analyser analyser(const Device& device, Report& report, const RunOptions& runOptions);

    Runner& m_runner;
    DataCache m_cache;
};

/// The report of a run, with the diagnostics and the build time of its preparation added.
Report withPreparation(const Report& preparation, Report report);

/// Writes the report's errors, workarounds and timings to the log.
void logReport(const Report& report);

} // namespace kernlathe
