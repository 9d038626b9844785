#pragma once

#include "core/tasks/Task.h"

namespace kernlathe {

/// How one output of one device differs from the reference device's.
struct OutputDifference {
    std::string data;
    Difference exact; ///< With no tolerance.
    bool isTolerated = true;
};

/// The first launch after which a device's data differs from the reference device's.
struct PartingLaunch {
    uint64_t launch = 0; ///< Counted from 0 through the project's steps.
    std::string kernel;
    std::string data;
    Difference exact;
    bool isBisected = false; ///< An earlier difference that was overwritten again may have been missed.
};

struct DeviceRun {
    /// Devices of the same name get a number after it. The timings are those of a second run, and the outputs are
    /// copies.
    Report report;
    std::vector<OutputDifference> differences; ///< Of those outputs that differ.
    std::optional<PartingLaunch> parting;      ///< Looked for in projects of several launches.
};

struct CompareRequest {
    Project project;
    std::vector<Device> devices;
    /// Without one, an output has the tolerance of its expectation, or else that of [tune], or else the usual one.
    std::optional<Tolerance> tolerance;
    std::map<std::string, std::string> saveDistances; ///< Files for distancesOf(), by the name of their data.
};

struct CompareResult {
    Report report; ///< The worst status of any device, or a Mismatch if they disagree; diagnostics name their device.
    std::vector<DeviceRun> runs;
    std::optional<size_t> reference; ///< The first that ran to its end.
};

/// Runs the project on each device, even if another has failed, and compares the outputs.
CompareResult runTask(const CompareRequest& request, const TaskContext& context);
Json toJson(const CompareResult& result);

/// "reference", "equal", "within tolerance", "differs", or the name of a failure's status.
std::string_view verdictOf(const CompareResult& comparison, size_t run);

/// "'dst': 12 of 100 elements, by up to 0.5 (3 ULP), first at x=1, y=2".
std::string toString(const OutputDifference& difference, const Shape& shape);

/// "the devices part at launch 3, of kernel 'blur': ...".
std::string toString(const PartingLaunch& parting);

/// For each number of that output, its greatest distance from the reference on any device. Throws an Error if there is
/// no such output.
Array distancesOf(const CompareResult& comparison, const std::string& data);

} // namespace kernlathe
