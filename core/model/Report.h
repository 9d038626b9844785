#pragma once

#include "core/base/Stopwatch.h"
#include "core/model/Choice.h"
#include "core/model/Plan.h"

#include <kernlathe/Device.h>
#include <kernlathe/Timings.h>

namespace kernlathe {

/// One transfer or launch on a timeline. Only that of a capture has copies within the device.
struct Span {
    enum class Kind : uint8_t { Upload, Kernel, Download, Copy };

    Kind kind = Kind::Kernel;
    std::string name;
    int queue = 0; ///< 0 is the main one.
    double startMs = 0;
    double ms = 0;
};

/// All launches of one kernel in a run, added up.
struct KernelTotal {
    uint64_t launches = 0;
    uint64_t pieces = 0; ///< What the driver was given. A split launch may have several.
    double ms = 0;
    uint64_t bytes = 0;          ///< Assuming that each launch reads all its inputs and writes all its outputs once.
    std::optional<double> flops; ///< If each of its steps states them.
    uint64_t items = 0;
    uint64_t groups = 0;     ///< 0 if the driver chose their size.
    uint64_t localBytes = 0; ///< The most that the `local` arguments of a launch took together.
};

using KernelTotals = std::map<std::string, KernelTotal>;

/// What a run did with one piece of data.
struct Placement {
    std::string name;
    MemoryMode mode = MemoryMode::Auto; ///< Never Auto: what was really used.
    Bytes window;                       ///< The total size of the ring of pinned windows that it went through, or 0.
};

/// What a run is busy with. The time limit starts anew whenever the worker sends one.
struct Progress {
    enum class Phase : uint8_t { Connecting, Starting, Building, Allocating, Uploading, Running, Downloading };

    Phase phase = Phase::Starting;
    std::string subject; ///< The name of the kernel or the data. Before those, of a host or a probe.
    uint64_t launches = 0;
    bool isFirstLaunch = false;  ///< The kernel has not run since its build. Some drivers compile it only now.
    uint64_t contextAge = 0;     ///< The transfers and launches that the context has been given.
    uint64_t finishedPieces = 0; ///< Of all split launches so far.
};

/// The values of FailureCause::openClCode that are tested outside core/offload, which alone has OpenCL's headers.
namespace openclcode {
constexpr int allocationFailure = -4;
constexpr int invalidValue = -30;
constexpr int invalidArgumentSize = -51;
} // namespace openclcode

/// Why a driver failed, in a form that code can test. Messages are for people, and their words may change.
struct FailureCause {
    /// How the driver's process ended, if it did.
    enum class Death : uint8_t {
        None,
        Killed,   ///< From outside, as by a user or for lack of memory. That is no fault of the driver.
        BusError, ///< It touched a mapped file that is cut short, or for which the disk has no room.
        Crashed,  ///< By any other signal, or by exiting.
        CutOff    ///< Its host cannot be reached, which is no fault of the driver either.
    };

    int openClCode = 0;     ///< What an OpenCL call returned, such as -30 for CL_INVALID_VALUE; 0 if none failed.
    std::string openClCall; ///< That call, such as "clEnqueueCopyBufferToImage".
    Death death = Death::None;
    std::string lastOutput;   ///< The lines about its death that the driver wrote to standard error.
    bool lacksMemory = false; ///< It ran out of memory, passed our limit on it, or was killed as if for lack of it.
    bool lacksKernel = false; ///< The program built, but without a kernel that the plan launches.
    bool lacksState = false;  ///< The device no longer holds the Plan's resumedState.
};

/// An Error that also gives its FailureCause to the Report that it fails.
class DriverError : public Error {
public:
    DriverError(const Error& error, FailureCause cause) : Error(error), m_cause(std::move(cause)) {}

    const FailureCause& cause() const { return m_cause; }

private:
    FailureCause m_cause;
};

/// Empty unless the error is a DriverError.
FailureCause causeOf(const Error& error);

/// Whether the error says that a host cannot be reached. Nothing may be concluded from that.
bool isCutOff(const Error& error);
void throwIfCutOff(const Error& error);

/// What a run on another machine has moved between the two.
struct NetworkUse {
    double ms = 0; ///< The time of the run, less what the host spent on it. Connecting does not count.
    uint64_t bytesSent = 0;
    uint64_t bytesReceived = 0;

    NetworkUse& operator+=(const NetworkUse& more);
};

/// All that there is to say about one build or run.
struct Report {
    Status status = Status::Ok;
    Diagnostics diagnostics;
    FailureCause cause;
    std::string device;
    std::string host; ///< See Device.
    std::string buildLog;
    std::string buildOptions;
    std::string printed; ///< By the kernels' printf.
    Timings timings;
    NetworkUse network;
    uint64_t bytesUploaded = 0;
    uint64_t bytesDownloaded = 0;
    uint64_t bytesPinned = 0; ///< Only what this run had to pin.
    KernelTotals totals;
    uint64_t streamedPieces = 0; ///< Of a launch that was streamed unasked.
    uint64_t launches = 0;
    uint64_t wholeLaunches = 0; ///< As Plan::lastLaunch counts them.
    std::string lastKernel;
    Observed observed; ///< If the plan has an Observation.
    bool rebuilt = false;
    std::vector<Span> spans; ///< The first 1,000.
    Stopwatch clock;         ///< Times the spans while the run lasts.
    std::map<std::string, KernelLimits> kernels;
    std::vector<std::string> imageFormats;
    std::string assembly; ///< Where the driver gives it as text.
    std::vector<Placement> placements;
    std::vector<WorkaroundUse> workarounds; ///< Those that changed this run.
    Choice tuned;                           ///< What the tuner's winner changed in this run.
    std::optional<Bytes> loweredPinLimit;   ///< The smaller pin size that worked, after a larger one had failed.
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
        cause = causeOf(error);
        diagnostics.push_back(error.diagnostic());
    }

    void setDevice(const Device& used);
    /// The device's name, and its host if that is another machine.
    std::string deviceTitle() const;

    /// The bytes of all the totals.
    uint64_t kernelBytes() const;

    /// Adds its time to the timings too.
    void add(Span span);

    /// Lists the workaround, unless it is listed.
    void use(Workaround workaround, const std::string& reason = "");
    void use(const std::vector<WorkaroundUse>& more);

    /// Whether the steps ran to their end, so that the outputs mean something.
    bool finished() const { return status == Status::Ok || status == Status::Mismatch; }
};

/// Runs `work`, and fails the report with the Error that it throws. A report that has failed already stays as it is.
void reporting(Report& report, const std::function<void()>& work);

/// Stands for this machine among the names of hosts.
constexpr std::string_view localHost = "local";

/// The name that the user knows a Device's host by.
inline std::string hostName(const std::string& host)
{
    return host.empty() ? std::string(localHost) : host;
}

/// "H100 at lab", or the name alone for a device of this machine.
std::string deviceAtHost(const std::string& device, const std::string& host);

/// "running kernel 'sepia'".
std::string toString(const Progress& progress);

using ProgressHandler = std::function<void(const Progress&)>;

} // namespace kernlathe
