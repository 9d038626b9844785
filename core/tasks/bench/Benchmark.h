#pragma once

#include "core/statistics/Spread.h"
#include "core/tasks/Task.h"
#include "core/tasks/bench/DeviceRates.h"

namespace kernlathe {

struct BenchmarkRequest {
    Project project;
    Device device;
    uint64_t warmUps = 2;
    uint64_t repetitions = 0;                  ///< 0 for as many as fit in a second, from 5 to 100.
    bool measuresDevice = true;                ///< Also measure the device's peak bandwidth and its transfer rates.
    std::map<std::string, std::string> saveAs; ///< Data to write to files after the last repetition.
    std::string tracePath;                     ///< If set, the last repetition's timeline is written there.
};

struct BenchmarkResult {
    /// Of the last repetition, or of the one that failed. Its timings are the medians, except that the times of the
    /// build and of the first launches are sums over all runs.
    Report report;
    // From host to host. Each repetition starts from the project's contents, and moves its inputs and outputs.
    Spread upload;
    Spread kernel;
    Spread download;
    Spread total;
    Spread onDevice;      ///< The kernels' time with the data on the device; see Rotation.
    uint64_t sets = 0;    ///< Of that Rotation.
    KernelTotals kernels; ///< Of one of its sets, with the median of each kernel's time.
    uint64_t kernelBytes = 0;
    bool mayBeCached = false; ///< All the sets together may fit in a cache.
    std::optional<DeviceRates> rates;
    std::vector<std::string> metExpectations;

    double bandwidth() const { return perSecond(kernelBytes, onDevice.median); }
    /// Whether the kernels work on all data where it lies, so that nothing is moved.
    bool isZeroCopy() const;
};

/// Times the project from host to host, and then its kernels alone.
BenchmarkResult runTask(const BenchmarkRequest& request, const TaskContext& context);
Json toJson(const BenchmarkResult& result);

/// A sentence about the bandwidth, its share of the peak, and what may make it misleading.
std::string bandwidthText(const BenchmarkResult& result);

} // namespace kernlathe
