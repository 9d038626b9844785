#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>

namespace kernlathe {

class Flow;

/// Where the bytes of one piece of data are.
class Memory {
public:
    virtual ~Memory() = default;
    Memory(const Memory&) = delete;
    Memory& operator=(const Memory&) = delete;

    std::byte* data() const { return bytes().data(); }
    uint64_t size() const { return m_bytes.size(); }
    /// Waits for bytes that are still being copied in. Since the caller may write, it also closes the flow.
    std::span<std::byte> bytes() const
    {
        if (m_flow)
            endFlow();
        return m_bytes;
    }

    /// `holder` is memory with room for a Flow. Nobody else may be using this memory meanwhile.
    void setFlow(std::shared_ptr<Memory> holder) { m_flow = std::move(holder); }
    const std::shared_ptr<Memory>& flowHolder() const { return m_flow; }
    /// Null for most memory.
    Flow* flow() const;
    /// For those who keep to the flow themselves.
    std::byte* flowingData() const { return m_bytes.data(); }

    /// Bytes after the end that belong to nobody, where guard bytes may go.
    uint64_t slack() const { return m_slack; }

    /// No other memory of this process has had it.
    uint64_t id() const { return m_id; }
    /// No two contents in a process have the same revision.
    uint64_t revision() const { return m_revision; }

    /// Call this after changing the bytes. Until then a device may keep using its copy of the old ones.
    void touch();
    /// Has devices upload the bytes again, although they are the same.
    void renew();
    /// The revision of the last touch().
    uint64_t contents() const { return m_contents; }

    /// The bytes are the caller's own, and may be gone after a run. They are never pinned where they lie.
    virtual bool isBorrowed() const { return false; }

    /// The system's handle by which another process can map the same bytes; -1 if there is none.
    virtual int sharingHandle() const { return -1; }
    /// Makes a write crash the process, where the kind of memory allows it.
    virtual void setWritable(bool /*writable*/) noexcept {}

protected:
    Memory(std::span<std::byte> bytes, uint64_t slack);

private:
    void endFlow() const;

    std::span<std::byte> m_bytes;
    std::shared_ptr<Memory> m_flow;
    uint64_t m_slack;
    uint64_t m_id = 0;
    std::atomic<uint64_t> m_revision = 0;
    std::atomic<uint64_t> m_contents = 0;
};

using MemoryPtr = std::shared_ptr<Memory>;

/// Gives that many bytes of zeros, aligned to a page, or throws an Error.
using Allocator = std::function<MemoryPtr(uint64_t)>;

/// An Allocator of ordinary memory.
MemoryPtr allocateOnHeap(uint64_t size);

/// Wraps an array of the caller's without copying it. The array must live through each run that uses it. If it is
/// const, it may only be a Data's `initial`.
MemoryPtr borrow(std::span<const std::byte> bytes);

} // namespace kernlathe
