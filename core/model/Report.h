#pragma once

#include "core/base/Stopwatch.h"
#include "core/model/Choice.h"
#include "core/model/Plan.h"

#include <kernlathe/Timings.h>

namespace kernlathe {

/// One transfer or launch on the run's timeline.
struct Span {
    enum class Kind : uint8_t { Upload, Kernel, Download };

    Kind kind = Kind::Kernel;
    std::string name;
    int queue = 0; ///< 0 is the main one.
    double startMs = 0;
    double ms = 0;
};

/// What a run did with one piece of data.
struct Placement {
    std::string name;
    MemoryMode mode = MemoryMode::Auto; ///< Never Auto: what was really used.
    Bytes window;                       ///< All of the ring of pinned windows that it moved through, or 0.
};

/// What a run is busy with. Each one that arrives starts the time limit anew.
struct Progress {
    enum class Phase : uint8_t { Starting, Building, Allocating, Uploading, Running, Downloading };

    Phase phase = Phase::Starting;
    std::string subject; ///< The kernel, the data, or while starting a probe.
    uint64_t launches = 0;
    bool isFirstLaunch = false;  ///< Of that kernel since its build. Some drivers compile only now.
    uint64_t contextAge = 0;     ///< The transfers and launches that the context has been given.
    uint64_t finishedPieces = 0; ///< Of all split launches so far.
};

struct Report {
    Status status = Status::Ok;
    Diagnostics diagnostics;
    std::string device;
    std::string buildLog;
    std::string buildOptions;
    std::string printed; ///< By the kernels' printf.
    Timings timings;
    uint64_t bytesUploaded = 0;
    uint64_t bytesDownloaded = 0;
    uint64_t bytesPinned = 0; ///< Newly, in this run.
    /// If each launch read all of its inputs once and wrote all of its outputs once.
    uint64_t kernelBytes = 0;
    uint64_t launches = 0;
    bool rebuilt = false;
    std::vector<Span> spans; ///< The first 1,000.
    Stopwatch clock;         ///< That the spans are timed by, while the run lasts.
    std::map<std::string, KernelLimits> kernels;
    std::vector<std::string> imageFormats;
    std::string assembly; ///< Where the driver gives it as text.
    std::vector<Placement> placements;
    std::vector<WorkaroundUse> workarounds; ///< Those that changed this run.
    Choice tuned;                           ///< What the tuner's winner changed in this run.
    std::optional<Bytes> loweredPinLimit;   ///< What the pins came down to, if one failed.
    Progress reached;                       ///< What the run was last known to be doing.
    Diagnostics overcome;                   ///< Failures after which a remedy let the run go on.

    std::shared_ptr<const std::string> source;        ///< The one text that the driver got, after all rewrites.
    std::shared_ptr<const std::string> writtenSource; ///< The same before them.

    /// By name. Kernlathe does not touch an output's memory while a copy of its pointer lives.
    std::map<std::string, Array> inputs;
    std::map<std::string, Array> outputs;
    std::map<std::string, Array> expected;

    void fail(const Error& error)
    {
        status = error.status();
        diagnostics.push_back(error.diagnostic());
    }

    /// Adds its time to the timings too.
    void add(Span span);

    /// Lists the workaround, unless it is listed.
    void use(Workaround workaround, const std::string& reason = "");
    void use(const std::vector<WorkaroundUse>& more);

    /// Whether the steps ran to their end, so that the outputs mean something.
    bool finished() const { return status == Status::Ok || status == Status::Mismatch; }
};

/// Turns what the work throws into the report's status, unless that is a failure already.
void reporting(Report& report, const std::function<void()>& work);

/// "running kernel 'sepia'".
std::string toString(const Progress& progress);

using ProgressHandler = std::function<void(const Progress&)>;

} // namespace kernlathe
