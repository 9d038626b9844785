#pragma once

#include "core/base/Memory.h"
#include "core/platform/Descriptor.h"

namespace kernlathe {

/// Anonymous memory that a helper can map too. It vanishes with its processes, and has guard pages on both sides.
class SharedMemory final : public Memory {
public:
    static constexpr uint64_t guardBytes = uint64_t{64} << 20;

    static Descriptor createFile(uint64_t size);

    /// Maps `size` bytes of the file. Only memory that keeps its descriptor can be passed on.
    SharedMemory(Descriptor file, uint64_t size, bool keepDescriptor);
    ~SharedMemory() override;

    int sharingHandle() const override { return m_file.number(); }
    void setWritable(bool writable) noexcept override;

private:
    Descriptor m_file;
};

/// An Allocator of SharedMemory. It refuses more than the machine has.
MemoryPtr allocateShared(uint64_t size);

/// A second mapping of memory from allocateShared. Making one of the two read-only leaves the other writable.
MemoryPtr mapAgain(const Memory& shared);

/// Copies as memcpy does, but is quicker for shared memory that this process has not touched yet.
void copyInto(const Memory& memory, uint64_t offset, std::string_view bytes);

/// An Allocator of memory with guard pages, for this process alone.
MemoryPtr allocateGuarded(uint64_t size);

} // namespace kernlathe
