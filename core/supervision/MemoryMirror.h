#pragma once

#include "core/supervision/Helper.h"

namespace kernlathe {

/// Keeps track of the memory that another process holds for our plans, so that only new contents are sent.
class MemoryMirror {
public:
    MemoryMirror() = default;
    virtual ~MemoryMirror() = default;
    MemoryMirror(const MemoryMirror&) = delete;
    MemoryMirror& operator=(const MemoryMirror&) = delete;

    /// Gives the other process the plan's memory as it is now, and returns the request that runs the plan on it.
    message::Execute syncToWorker(const Plan& plan, const WaitLimits& waitLimits);
    /// After a run that has finished: brings what it wrote into the plan's results, and touches those.
    void syncFromWorker(const Plan& plan, const WaitLimits& waitLimits);

protected:
    /// Makes the memory known by its id. Its contents need not get there.
    virtual void attach(const Memory& memory, const WaitLimits& waitLimits) = 0;
    virtual void sendContents(const Memory& memory, const WaitLimits& waitLimits) = 0;
    virtual void fetchContents(const Memory& memory, const WaitLimits& waitLimits) = 0;

private:
    struct Attached {
        std::weak_ptr<Memory> memory;
        uint64_t contents = 0; ///< Those that the other process has; 0 if they are not known.
    };

    Attached& attached(const MemoryPtr& memory, const WaitLimits& waitLimits);

    std::map<uint64_t, Attached> m_attached;
};

} // namespace kernlathe
