#include "core/platform/SharedMemory.h"

#include "core/base/FileWriter.h"
#include "core/base/Refuse.h"
#include "core/platform/System.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

namespace kernlathe {
namespace {

uint64_t wholePages(uint64_t size)
{
    return roundUp(size, static_cast<uint64_t>(::sysconf(_SC_PAGESIZE)));
}

std::span<std::byte> mapBetweenGuards(const Descriptor& file, uint64_t size)
{
    const uint64_t reserved = wholePages(size) + 2 * SharedMemory::guardBytes;
    void* start = ::mmap(nullptr, reserved, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED)
        throwSystemError("reserve addresses for data");
    std::byte* data = static_cast<std::byte*>(start) + SharedMemory::guardBytes;
    if (::mmap(data, wholePages(size), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file.number(), 0) ==
        MAP_FAILED) {
        ::munmap(start, reserved);
        throwSystemError("map shared memory");
    }
    return {data, size};
}

} // namespace

SharedMemory::SharedMemory(Descriptor file, uint64_t size, bool keepDescriptor)
    : Memory(mapBetweenGuards(file, size), wholePages(size) - size),
      m_file(keepDescriptor ? std::move(file) : Descriptor())
{
}

SharedMemory::~SharedMemory()
{
    ::munmap(data() - guardBytes, size() + slack() + 2 * guardBytes);
}

void SharedMemory::setWritable(bool writable) noexcept
{
    ::mprotect(data(), size() + slack(), writable ? PROT_READ | PROT_WRITE : PROT_READ);
}

Descriptor SharedMemory::createFile(uint64_t size)
{
    // Going past it would raise SIGXFSZ, which ends a program that uses the library.
    if (wholePages(size) > fileSizeLimit())
        refuse({}, "cannot create {} of shared memory: File too large. Raise ulimit -f.", toString(Bytes{size}));
    Descriptor file(::memfd_create("kernlathe", MFD_CLOEXEC));
    if (!file || ::ftruncate(file.number(), static_cast<off_t>(wholePages(size))) != 0)
        throwSystemError("create shared memory");
    return file;
}

MemoryPtr mapAgain(const Memory& shared)
{
    return std::make_shared<SharedMemory>(Descriptor(::dup(shared.sharingHandle())), shared.size(), false);
}

void copyInto(const Memory& memory, uint64_t offset, std::string_view bytes)
{
    if (::pwrite(memory.sharingHandle(), bytes.data(), bytes.size(), static_cast<off_t>(offset)) != std::ssize(bytes))
        std::memcpy(memory.data() + offset, bytes.data(), bytes.size());
}

} // namespace kernlathe
