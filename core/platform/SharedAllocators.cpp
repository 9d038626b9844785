#include "core/base/Refuse.h"
#include "core/platform/SharedMemory.h"
#include "core/platform/System.h"

namespace kernlathe {
namespace {

MemoryPtr allocateInFile(uint64_t size, bool keepDescriptor)
{
    if (Bytes{size} > physicalMemory())
        refuse({}, "{} are needed, and this machine has {} of memory.", toString(Bytes{size}),
               toString(physicalMemory()));
    return std::make_shared<SharedMemory>(SharedMemory::createFile(size), size, keepDescriptor);
}

} // namespace

MemoryPtr allocateShared(uint64_t size)
{
    return allocateInFile(size, true);
}

MemoryPtr allocateGuarded(uint64_t size)
{
    return allocateInFile(size, false);
}

} // namespace kernlathe
