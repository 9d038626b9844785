#pragma once

#include "core/compat/Probes.h"
#include "core/model/RunOptions.h"
#include "core/runner/Diagnosis.h"
#include "core/runner/DriverRecords.h"

namespace kernlathe {

class Frontend;
class Machines;

/// Finds out what drivers need, and asks each only once. Its functions throw an Error if they are stopped, or if the
/// user's rules have a mistake.
class DriverProber {
public:
    DriverProber(Frontend& frontend, Machines& machines) : m_frontend(frontend), m_machines(machines) {}

    /// What is known without running anything.
    Diagnosis known(const Device& device, const Switches& switches);

    /// The same, but files that were read for this device before are not looked at again. `unproven` are remedies on
    /// trial.
    Diagnosis lastKnown(const Device& device, const Switches& switches, const Findings& unproven = {});

    /// Runs those of the probes that have not run yet, and whose question is still open.
    void ask(const std::vector<FeatureProbe>& probes, const Device& device, const RunOptions& runOptions);

    /// Runs one probe, unless it has run or is not safe.
    void ensureProbed(const FeatureProbe& probe, const Device& device, const RunOptions& runOptions);

    /// Runs all safe probes anew.
    Diagnosis examine(const Device& device, bool forgetsRecoveries, const RunOptions& runOptions);

    /// The program with the layouts that the device gives its structs.
    std::shared_ptr<const Program> withDeviceLayouts(std::shared_ptr<const Program> program, const Device& device,
                                                     const RunOptions& runOptions);

    /// For running probes on the device. It refers to this DriverProber.
    ProbeHost probeHostFor(const Device& device, const RunOptions& runOptions);

    DriverRecords records;

private:
    struct Known {
        Device device;
        uint64_t edition = 0;
        Diagnosis diagnosis; ///< With the decisions of the rules alone.
    };

    Frontend& m_frontend;
    Machines& m_machines;
    std::optional<Known> m_known;
    std::pair<std::shared_ptr<const Program>, std::shared_ptr<const Program>> m_lastMeasured;
};

} // namespace kernlathe
