#pragma once

#include "core/base/Stopwatch.h"

#include <atomic>
#include <cstdint>

namespace kernlathe {

/// How far the bytes of some memory have got, so that they can be copied in and out while a run is under way. It lies
/// in memory that the runner shares with the worker. As zeros, it misses nothing and vouches for nothing.
class Flow {
public:
    /// So many bytes at the end are still to be copied in.
    void setMissing(uint64_t bytes) { m_missing = bytes; }
    /// Waits until at most so many are.
    void awaitMissing(uint64_t bytes) const;

    /// Starts to count what downloads bring.
    void open() { m_next = 1; }
    /// A download has ended. One that is out of order, or that comes a second time, closes the flow.
    void noteLanded(uint64_t begin, uint64_t end);
    /// The bytes at the start that have been written once, and not since. None after close().
    uint64_t landed() const;
    void close();

private:
    std::atomic<uint64_t> m_missing = 0;
    std::atomic<uint64_t> m_next = 0; ///< One more than has landed, or 0 if the flow is closed.
};

/// Pauses between two looks at a Flow. At first it does not sleep, since waking takes as long as a large copy.
void pauseAfter(const Stopwatch& waited);

} // namespace kernlathe
