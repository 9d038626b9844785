#pragma once

#include "core/supervision/Workers.h"

namespace kernlathe {

class RemoteHost;

/// Takes each request to the machine that it is for: to this one's workers, or to a host. A host is connected when it
/// is first needed, and again after its link has been lost.
class Machines {
public:
    Machines();
    ~Machines();
    Machines(const Machines&) = delete;
    Machines& operator=(const Machines&) = delete;

    // These do as those of Workers do.

    const Allocator& allocator() const { return m_local.allocator(); }
    DeviceList listDevices(const RunOptions& runOptions);
    message::Outcome execute(const Plan& plan, const Device& device, bool describe, const RunOptions& runOptions);
    void wake(const Device& device);
    void keepOnly(const Device& device);

private:
    Workers m_local;
    std::map<std::string, std::unique_ptr<RemoteHost>> m_hosts;
};

} // namespace kernlathe
