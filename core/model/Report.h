#pragma once

#include "core/model/Plan.h"

namespace kernlathe {

struct Timings {
    double buildMs = 0;
    double uploadMs = 0;
    double kernelMs = 0;
    double downloadMs = 0;
    double totalMs = 0; ///< Wall time from the first upload to the last download.
};

struct WorkaroundUse {
    std::string id;
    std::string reason;
};

/// What a run did with one piece of data.
struct Placement {
    std::string name;
    MemoryMode mode = MemoryMode::Auto; ///< Never Auto: what was really used.
    Bytes window;                       ///< The pinned window that it moved through, or 0.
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
    uint64_t launches = 0;
    bool rebuilt = false;
    std::vector<Placement> placements;
    std::vector<WorkaroundUse> workarounds;

    /// By name. Kernlathe does not touch an output's memory while a copy of its pointer lives.
    std::map<std::string, Array> inputs;
    std::map<std::string, Array> outputs;

    void fail(const Error& error)
    {
        status = error.status();
        diagnostics.push_back(error.diagnostic());
    }

    /// Whether the steps ran to their end, so that the outputs mean something.
    bool finished() const { return status == Status::Ok || status == Status::Mismatch; }
};

/// What a run is busy with. Each one that arrives starts the time limit anew.
struct Progress {
    enum class Phase : uint8_t { Starting, Building, Uploading, Running, Downloading };

    Phase phase = Phase::Starting;
    std::string subject; ///< The kernel or the data.
    uint64_t launches = 0;
};

/// "running kernel 'sepia'".
std::string toString(const Progress& progress);

using ProgressHandler = std::function<void(const Progress&)>;

} // namespace kernlathe
