#pragma once

#include "core/compat/Findings.h"
#include "core/model/Report.h"

namespace kernlathe {

/// How a probe reaches the device. The caller runs it in a worker, so a crash of the driver does no harm.
struct ProbeHost {
    Device device;
    Allocator allocate;
    /// Runs the plan under these rewrites and its own Remedies, and under no others. Throws an Error only if it is
    /// stopped, or if something else keeps killing the driver.
    std::function<Report(Plan, const std::vector<Workaround>&)> run;
    /// The source as a binary of the device's width; nothing if that form cannot be made here.
    std::function<std::optional<Code>(const std::string&, Code::Form)> compile;
};

/// A few tiny runs that try one feature of a driver. None provokes a hang. A fault counts only if the remedy cures it.
struct FeatureProbe {
    std::string name;
    std::optional<Workaround> remedy; ///< What it decides on. If unset, it runs whatever the switches say.
    std::function<Findings(const ProbeHost&)> run;
    bool repeatsTransfers = false; ///< It is left out on drivers that a rule says may hang from that.
};

/// All that apply to the device.
std::vector<FeatureProbe> allProbes(const Device& device);

/// Those of the features that the plan uses. `program` may be null.
std::vector<FeatureProbe> probesFor(const Plan& plan, const Program* program, const Device& device,
                                    const Decisions& decisions);

/// Whether the device lays structs out as Clang does.
FeatureProbe layoutProbe();

/// Tries pins of up to that size.
FeatureProbe pinProbe(Bytes largest);

/// Passes structs of these sizes by value to one kernel.
FeatureProbe structSizeProbe(const std::vector<uint64_t>& sizes);

/// The most that the plan would pin, or have a CPU device work on in place, in one piece.
Bytes largestPinOf(const Plan& plan);

} // namespace kernlathe
