#include "core/base/Memory.h"

#include "core/base/Flow.h"
#include "core/base/Refuse.h"
#include "core/base/Units.h"

#include <cstdlib>

namespace kernlathe {
namespace {

constexpr uint64_t pageBytes = 4096;

using Block = std::unique_ptr<void, decltype(&std::free)>;

class HeapMemory final : public Memory {
public:
    HeapMemory(Block block, std::span<std::byte> bytes)
        : Memory(bytes, roundUp(bytes.size(), pageBytes) - bytes.size()), m_block(std::move(block))
    {
    }

private:
    Block m_block;
};

class BorrowedMemory final : public Memory {
public:
    explicit BorrowedMemory(std::span<std::byte> bytes) : Memory(bytes, 0) {}
    bool isBorrowed() const override { return true; }
};

} // namespace

Memory::Memory(std::span<std::byte> bytes, uint64_t slack) : m_bytes(bytes), m_slack(slack)
{
    touch();
    m_id = revision();
}

Flow* Memory::flow() const
{
    return m_flow ? reinterpret_cast<Flow*>(m_flow->data()) : nullptr;
}

void Memory::endFlow() const
{
    flow()->awaitMissing(0);
    flow()->close();
}

void Memory::touch()
{
    renew();
    m_contents = revision();
}

void Memory::renew()
{
    static std::atomic<uint64_t> last = 0;
    m_revision = ++last;
}

MemoryPtr allocateOnHeap(uint64_t size)
{
    // calloc leaves large blocks untouched until they are used.
    size_t space = size + 2 * pageBytes;
    Block block(std::calloc(space, 1), &std::free);
    void* start = block.get();
    if (!start)
        refuse({}, "there is not enough memory for {}.", toString(Bytes{size}));
    std::align(pageBytes, size, start, space);
    return std::make_shared<HeapMemory>(std::move(block), std::span(static_cast<std::byte*>(start), size));
}

MemoryPtr borrow(std::span<const std::byte> bytes)
{
    return std::make_shared<BorrowedMemory>(std::span(const_cast<std::byte*>(bytes.data()), bytes.size()));
}

} // namespace kernlathe
