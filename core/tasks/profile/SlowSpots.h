#pragma once

#include "core/tasks/profile/KernelProfile.h"

namespace kernlathe {

/// A reason why a kernel is slow: one of the profile's findings.
struct SlowSpot {
    std::string id; ///< Such as "strided-access".
    std::string kernel;
    Place place;
    bool isMeasured = false; ///< Otherwise it rests on a model of the device.
    std::string evidence;
    std::string advice;

    std::string_view basis() const { return isMeasured ? "measured" : "modelled"; }
    std::string message() const { return evidence + " " + advice; }
};

/// Those of one kernel, at most one of a kind on a line. `counts` is null if it could not be instrumented.
std::vector<SlowSpot> slowSpotsOf(const KernelProfile& kernel, const KernelCounts* counts,
                                  const std::optional<DevicePeaks>& peaks, const Device& device);

/// The finding on a run whose transfers outweigh its kernels. It stands at the kernel that takes longest.
std::optional<SlowSpot> slowTransfers(const Report& hostToHost, const KernelProfile& longest);

/// "512", "1.05 million", "17.2 billion".
std::string roughly(double count);

} // namespace kernlathe
