#pragma once

#include "core/tasks/bench/DeviceRates.h"
#include "core/tasks/profile/Counts.h"

namespace kernlathe {

/// What keeps a kernel from being faster.
enum class Bound : uint8_t { Memory, Compute, Latency, Unknown };

inline constexpr std::array<std::string_view, 4> boundNames{"memory", "compute", "latency", "unknown"};

/// All launches of one kernel in a run.
struct KernelProfile {
    std::string name;
    Place place;
    KernelTotal total; ///< Of the plain program, with its data on the device.
    double share = 0;  ///< Of the time of all kernels.
    /// The least that must move: all of the launches' data once, or what the work-items ask for if that is less.
    uint64_t bytes = 0;
    std::optional<double> flops; ///< As the steps state them, or else as counted.
    double doubleShare = 0;      ///< Of the counted flops.
    uint64_t privateBytes = 0;   ///< Of a work-item, as the driver says.
    uint64_t localBytes = 0;     ///< Of a work-group, with its arguments.
    std::optional<uint64_t> registers;
    Bound bound = Bound::Unknown;
    std::string verdict; ///< The reason for that, as a sentence.

    double bandwidth() const { return perSecond(bytes, total.ms); }
    double flopRate() const { return total.ms > 0 ? flops.value_or(0) / total.ms * 1000 : 0; }
};

/// Whether the kernel's launches leave much of the device idle.
bool hasTooFewItems(const KernelTotal& total, const Device& device);

/// Works out the kernel's bytes, its flops and its bound. `counts` is null if it could not be instrumented.
void judge(KernelProfile& kernel, const KernelCounts* counts, const std::optional<DevicePeaks>& peaks,
           const Device& device);

} // namespace kernlathe
