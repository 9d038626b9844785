#pragma once

#include "core/runner/Runner.h"

namespace kernlathe {

/// How one output of one device differs from the reference device's.
struct OutputDifference {
    std::string data;
    Difference exact; ///< With no tolerance.
    bool isTolerated = true;
};

struct DeviceRun {
    /// Its device is named so that no two are alike. Its timings are those of a second run, and its outputs are copies.
    Report report;
    std::vector<OutputDifference> differences; ///< Of those outputs that differ.
};

struct DeviceComparison {
    Report report; ///< The worst status of any device, or a Mismatch if they disagree; diagnostics name their device.
    std::vector<DeviceRun> runs;
    std::optional<size_t> reference; ///< The first that ran to its end.
};

/// Runs the project on each device, whatever becomes of the others. Without a tolerance, an output has that of its
/// expectation, or else that of [tune], or else the usual one. `onDevice` is told of each before its turn.
DeviceComparison compareDevices(const Project& project, const std::vector<Device>& devices,
                                const std::optional<Tolerance>& tolerance, Runner& runner, const RunOptions& runOptions,
                                const std::function<void(const Device&)>& onDevice);

/// "reference", "equal", "within tolerance", "differs", or the name of a failure's status.
std::string_view verdictOf(const DeviceComparison& comparison, size_t run);

/// "'dst': 12 of 100 elements, by up to 0.5 (3 ULP), first at x=1, y=2".
std::string toString(const OutputDifference& difference, const Shape& shape);

/// For each number of that output, its greatest distance from the reference on any device. Throws an Error if there is
/// no such output.
Array distancesOf(const DeviceComparison& comparison, const std::string& data);

} // namespace kernlathe
