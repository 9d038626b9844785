#pragma once

#include "core/statistics/Spread.h"
#include "core/tasks/bench/DeviceRates.h"

namespace kernlathe {

struct BenchmarkRequest {
    uint64_t warmUps = 2;
    uint64_t repetitions = 0; ///< 0 for as many as fit a second, from 5 to 100.
    bool measuresDevice = true;
    std::map<std::string, std::string> saveAs; ///< Data to write to files after the last repetition.
};

struct Benchmark {
    /// Of the last repetition, or of what failed. Its timings are the medians, with the first run's build and first
    /// launch.
    Report report;

    // From host to host. Each repetition starts from the project's contents, and moves its inputs and outputs.
    Spread upload;
    Spread kernel;
    Spread download;
    Spread total;

    Spread onDevice;   ///< The kernels' time in a Rotation.
    uint64_t sets = 0; ///< Of that Rotation.
    uint64_t kernelBytes = 0;
    bool mayBeCached = false; ///< All the sets together may fit a cache.
    std::optional<DeviceRates> rates;

    double bandwidth() const { return perSecond(kernelBytes, onDevice.median); }
    /// Whether all data that would be moved is worked on where it lies.
    bool isZeroCopy() const;
};

/// `onStage` is told what is measured next, in words that can follow "Now".
Benchmark benchmark(const Project& project, const Device& device, const BenchmarkRequest& request, Runner& runner,
                    const RunOptions& runOptions, const std::function<void(const std::string&)>& onStage);

/// A sentence about the bandwidth, its share of the peak, and what may make it mislead.
std::string bandwidthText(const Benchmark& result);

} // namespace kernlathe
