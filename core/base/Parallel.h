#pragma once

#include <cstdint>
#include <functional>
#include <stop_token>

namespace kernlathe {

/// Calls `work(begin, end)` for blocks of at most `block` that cover 0 to `count`, on all cores.
/// Of the exceptions thrown, the lowest block's comes out, so "the first bad value" is the same on every machine.
void forBlocks(uint64_t count, uint64_t block, const std::function<void(uint64_t, uint64_t)>& work,
               const std::stop_token& stop = {});

} // namespace kernlathe
