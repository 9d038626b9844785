#pragma once

#include "core/protocol/Messages.h"

// Memory as a series of Blocks, for processes that cannot share it.

namespace kernlathe {

/// Passes on all Blocks of the memory, in order, under that id.
void forEachBlock(const Memory& memory, uint64_t id, const std::function<void(const message::Block&)>& take);

/// Copies the block into the memory, and returns where the next one starts. Throws an Error unless it is the block of
/// that memory at `offset`.
uint64_t takeBlock(const message::Block& block, const Memory& memory, uint64_t offset);

} // namespace kernlathe
