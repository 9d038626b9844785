#include "core/base/Copy.h"

#include <algorithm>
#include <cstring>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace kernlathe {

void copyPastCache(std::byte* to, const std::byte* from, uint64_t size)
{
    uint64_t done = 0;
#ifdef __SSE2__
    done = std::min(size, -reinterpret_cast<uintptr_t>(to) % 16);
    std::memcpy(to, from, done);
    for (; done + 16 <= size; done += 16)
        _mm_stream_si128(reinterpret_cast<__m128i*>(to + done),
                         _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + done)));
    _mm_sfence();
#endif
    std::memcpy(to + done, from + done, size - done);
}

} // namespace kernlathe
