#pragma once

#include <cstddef>
#include <cstdint>

namespace kernlathe {

/// For a part of a large copy. A plain store first reads its line of the cache, and memcpy only avoids that for far
/// larger blocks.
void copyPastCache(std::byte* to, const std::byte* from, uint64_t size);

} // namespace kernlathe
