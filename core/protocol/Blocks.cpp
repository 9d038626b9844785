#include "core/protocol/Blocks.h"

#include "core/platform/SharedMemory.h"

namespace kernlathe {

void forEachBlock(const Memory& memory, uint64_t id, const std::function<void(const message::Block&)>& take)
{
    constexpr uint64_t most = message::Block::mostBytes;
    const std::string_view all(reinterpret_cast<const char*>(memory.data()), memory.size());
    for (uint64_t offset = 0; offset < memory.size(); offset += most)
        take({id, offset, all.substr(offset, most)});
}

uint64_t takeBlock(const message::Block& block, const Memory& memory, uint64_t offset)
{
    if (block.id != memory.id() || block.offset != offset ||
        block.bytes.size() != std::min(message::Block::mostBytes, memory.size() - offset))
        throw Error(Status::Crashed, "the worker sent data that it was not asked for.");
    copyInto(memory, offset, block.bytes);
    return offset + block.bytes.size();
}

} // namespace kernlathe
