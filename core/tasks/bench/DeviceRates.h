#pragma once

#include "core/runner/ProjectRunner.h"

namespace kernlathe {

/// How fast data gets to the device and back by one route. Rates are in bytes a second.
struct TransferRate {
    MemoryMode mode = MemoryMode::Pageable;
    Bytes pin;                    ///< The ring that it goes through; 0 if all of it is pinned, or none.
    std::optional<double> upload; ///< Zero-copy moves nothing, and so has no rates.
    std::optional<double> download;
};

/// What a device can do at best, whatever the project.
struct DeviceRates {
    double peak = 0; ///< Bytes read and written in a second, by the fastest launch of a kernel that only copies.
    Bytes copied;    ///< The size of that launch's data.
    Bytes moved;     ///< The size of each transfer.
    std::vector<TransferRate> transfers; ///< None on a driver that is listed as hanging.
};

/// The roofs of a roofline.
struct DevicePeaks {
    double bandwidth = 0;   ///< As DeviceRates::peak.
    double flops = 0;       ///< In a second, by independent chains of multiply-adds.
    double doubleFlops = 0; ///< 0 for a device without doubles.
    double launchMs = 0;    ///< Of a kernel that does nothing.
};

/// These two throw an Error if a run fails, or is stopped.
DeviceRates measureRates(const Device& device, Runner& runner, const RunOptions& runOptions);
DevicePeaks measurePeaks(const Device& device, Runner& runner, const RunOptions& runOptions);

/// "41.2 GFLOP/s", or "58.9 TFLOP/s".
std::string flopsText(double flopsPerSecond);

/// "23.4 GB/s", or "2.77 TB/s".
std::string rateText(double bytesPerSecond);

/// "92%", or "0.13%".
std::string shareText(double rate, double peak);

/// "pageable", "pin of 1 MiB" or "pinned whole".
std::string routeText(const TransferRate& rate);

/// 0 if no time was measured.
constexpr double perSecond(uint64_t bytes, double ms)
{
    return ms > 0 ? static_cast<double>(bytes) / ms * 1000 : 0;
}

} // namespace kernlathe
