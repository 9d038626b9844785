#pragma once

#include "core/base/Copier.h"
#include "core/offload/Pins.h"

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

    /// Pins the memory, or a ring of windows for it, as `route` asks. Throws a PinFailure.
    void prepare(const MemoryPtr& host, const Placement& route, Report& report);

    /// Adds the time and the bytes to the report. It blocks, unless it is given a lane.
    void move(Span::Kind direction, const Stretch& stretch, const cl::Buffer& buffer, const Placement& route, Run& run,
              const Lane* lane = nullptr);

    /// Unpins memory that nobody else holds any more, and the rings of other routes than these.
    void releaseUnused(const std::vector<Placement>& routes);

    /// Between these two nothing is pinned.
    void park();
    void unpark();

private:
    const Session& m_session;
    std::map<const Memory*, Pin> m_pins;
    std::map<std::string, Ring> m_rings; ///< By the name of their data.
    std::vector<MemoryPtr> m_parkedPins;
    std::map<std::string, MemoryPtr> m_parkedRings;
    Copier m_copier;
};

} // namespace kernlathe
