#pragma once

#include "core/runner/hosts/HostLink.h"
#include "core/supervision/MemoryMirror.h"

namespace kernlathe {

/// Lists devices and runs plans on a host, for as long as one link to it lasts. The host keeps the plans' memory, even
/// when a driver crashes. Failures of the link are thrown, and those of a run are in its report.
class RemoteHost : private MemoryMirror {
public:
    RemoteHost(const Host& host, const RunOptions& runOptions) : m_name(host.name), m_link(host, runOptions) {}

    bool isConnected() const { return m_link.isOpen(); }

    DeviceList listDevices(const RunOptions& runOptions);
    message::Outcome execute(const Plan& plan, const Device& device, bool describe, const RunOptions& runOptions);

private:
    void attach(const Memory& memory, const WaitLimits& waitLimits) override;
    void sendContents(const Memory& memory, const WaitLimits& waitLimits) override;
    /// The host has sent the results unasked, which saves a round trip.
    void fetchContents(const Memory& /*memory*/, const WaitLimits& /*waitLimits*/) override {}

    message::Any receive(double seconds);
    message::Outcome receiveOutcome(const Plan& plan, const RunOptions& runOptions);

    std::string m_name;
    HostLink m_link;
    NetworkUse m_use; ///< Of the current run.
};

} // namespace kernlathe
