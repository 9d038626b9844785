#pragma once

#include "core/tasks/profile/SlowSpots.h"

namespace kernlathe {

struct ProfileRequest {
    Project project;
    Device device;
};

/// What all work-items of all launches did on one line of the source.
struct LineProfile {
    Place place;
    uint64_t executions = 0;  ///< Of its statement or condition that ran most often.
    uint64_t globalBytes = 0; ///< That its work-items asked for. Constant memory and images count too.
    uint64_t localBytes = 0;
    std::optional<double> fit; ///< The worst SiteSample::fit of its accesses.
    bool isSampled = false;    ///< The figures are scaled from some of the work-groups.
};

struct ProfileResult {
    Report report;                      ///< As a benchmark has it, from host to host.
    std::vector<KernelProfile> kernels; ///< The one that takes longest first.
    std::vector<LineProfile> lines;     ///< Those that ran, by file and line.
    std::vector<SlowSpot> findings;
    std::optional<DevicePeaks> peaks;

    bool isSampled() const { return std::ranges::any_of(lines, &LineProfile::isSampled); }
};

/// Times the plain program as a benchmark does, and counts what an instrumented copy does. If the counting fails, the
/// times remain, with a warning.
ProfileResult runTask(const ProfileRequest& request, const TaskContext& context);
Json toJson(const ProfileResult& result);

/// "22.1 GB/s, 104 GFLOP/s in floats and 52 GFLOP/s in doubles".
std::string toString(const DevicePeaks& peaks);

} // namespace kernlathe
