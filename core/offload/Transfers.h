#pragma once

#include "core/offload/Backlog.h"

namespace kernlathe {

/// A stretch of host memory, and where it is in a device's buffer.
struct Stretch {
    MemoryPtr host;
    uint64_t hostOffset = 0;
    uint64_t deviceOffset = 0;
    uint64_t size = 0;
};

/// Moves bytes between the host and the device, and keeps host memory pinned between runs.
class Transfers {
public:
    explicit Transfers(const Session& session) : m_session(session) {}

    /// Pins the memory, or a window for it, as `route` asks. Throws a PinFailure.
    void prepare(const MemoryPtr& host, const Placement& route, Report& report);

    /// These add their time and bytes to the report. They block, unless they are given a lane; that needs pinned
    /// memory.
    void upload(const Stretch& stretch, const cl::Buffer& to, const Placement& route, Report& report,
                const Lane* lane = nullptr);
    void download(const Stretch& stretch, const cl::Buffer& from, const Placement& route, Report& report,
                  const Lane* lane = nullptr);

    /// Unpins memory that nobody else holds any more, and windows of other sizes than these.
    void releaseUnused(const std::vector<Placement>& routes);

    /// Between these two nothing is pinned.
    void park();
    void unpark();

private:
    /// A CL_MEM_USE_HOST_PTR buffer that stays mapped. It is never an argument or a transfer's target.
    class Pin {
    public:
        Pin(const Session& session, MemoryPtr memory);
        ~Pin();
        Pin(const Pin&) = delete;
        Pin& operator=(const Pin&) = delete;

        const MemoryPtr& memory() const { return m_memory; }

    private:
        MemoryPtr m_memory;
        cl::CommandQueue m_queue;
        cl::Buffer m_wrapper;
        void* m_mapped = nullptr;
    };

    const Session& m_session;
    std::map<const Memory*, Pin> m_pins;
    std::map<Bytes, Pin> m_windows;
    std::vector<MemoryPtr> m_parkedPins;
    std::vector<MemoryPtr> m_parkedWindows;
};

} // namespace kernlathe
