#include "core/platform/SharedMemory.h"

#include "core/base/Refuse.h"
#include "core/platform/System.h"
#include "core/platform/windows/Handles.h"

#include <cstring>

namespace kernlathe {
namespace {

/// Addresses are reserved in such steps.
constexpr uint64_t granule = 64 * uint64_t{1024};

uint64_t wholePages(uint64_t size)
{
    return roundUp(size, uint64_t{4096});
}

/// A view cannot go into reserved addresses. So they are released first, and another thread may take them meanwhile.
std::span<std::byte> mapBetweenGuards(const Descriptor& section, uint64_t size)
{
    constexpr uint64_t guard = SharedMemory::guardBytes;
    const uint64_t inner = roundUp(size, granule);
    for (int attempt = 0; attempt < 16; ++attempt) {
        auto* start = static_cast<std::byte*>(::VirtualAlloc(nullptr, inner + 2 * guard, MEM_RESERVE, PAGE_NOACCESS));
        if (!start)
            break;
        ::VirtualFree(start, 0, MEM_RELEASE);
        void* before = ::VirtualAlloc(start, guard, MEM_RESERVE, PAGE_NOACCESS);
        void* after = ::VirtualAlloc(start + guard + inner, guard, MEM_RESERVE, PAGE_NOACCESS);
        if (before && after && ::MapViewOfFileEx(handleOf(section), FILE_MAP_WRITE, 0, 0, 0, start + guard))
            return {start + guard, size};
        ::VirtualFree(before, 0, MEM_RELEASE);
        ::VirtualFree(after, 0, MEM_RELEASE);
    }
    throwSystemError("map memory for data");
}

} // namespace

SharedMemory::SharedMemory(Descriptor file, uint64_t size, bool keepDescriptor)
    : Memory(mapBetweenGuards(file, size), wholePages(size) - size),
      m_file(keepDescriptor ? std::move(file) : Descriptor())
{
}

SharedMemory::~SharedMemory()
{
    ::UnmapViewOfFile(data());
    ::VirtualFree(data() - guardBytes, 0, MEM_RELEASE);
    ::VirtualFree(data() + roundUp(size(), granule), 0, MEM_RELEASE);
}

void SharedMemory::setWritable(bool writable) noexcept
{
    DWORD before = 0;
    ::VirtualProtect(data(), size() + slack(), writable ? PAGE_READWRITE : PAGE_READONLY, &before);
}

Descriptor SharedMemory::createFile(uint64_t size)
{
    const uint64_t whole = wholePages(size);
    HANDLE section = ::CreateFileMappingW(handleOf(-1), nullptr, PAGE_READWRITE, static_cast<DWORD>(whole >> 32),
                                          static_cast<DWORD>(whole), nullptr);
    return owned(section, "create memory for data");
}

MemoryPtr mapAgain(const Memory& shared)
{
    return std::make_shared<SharedMemory>(duplicated(handleOf(shared.sharingHandle())), shared.size(), false);
}

void copyInto(const Memory& memory, uint64_t offset, std::string_view bytes)
{
    std::memcpy(memory.data() + offset, bytes.data(), bytes.size());
}

} // namespace kernlathe
