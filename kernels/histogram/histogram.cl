// Counts how often each value of a byte occurs. Where many additions meet in one counter they wait for each other, so both
// variants keep several copies of the counters, and a flat picture takes no longer than noise.

#include "../common/words.h"

#if !WORDS

#define SPAN 131072

// For a CPU: each work-item counts a span by itself.
kernel void histogram(global const uchar* restrict src, global uint* dst, ulong count)
{
    ulong first = get_global_id(0) * (ulong)SPAN;
    int own = first < count ? min(count - first, (ulong)SPAN) : 0;
    uint counts[8][256]; // With an initialiser, rusticl would take minutes to compile it.
    for (int i = 0; i < 8 * 256; ++i)
        counts[i / 256][i % 256] = 0;
    for (int i = 0; i < min(own / 8, SPAN / 8); ++i) {
        uint2 eight = ((global const uint2*)(src + first))[i];
        ++counts[0][eight.x & 255], ++counts[1][eight.x >> 8 & 255], ++counts[2][eight.x >> 16 & 255];
        ++counts[3][eight.x >> 24], ++counts[4][eight.y & 255], ++counts[5][eight.y >> 8 & 255];
        ++counts[6][eight.y >> 16 & 255], ++counts[7][eight.y >> 24];
    }
    for (int i = 0; i < (own & 7); ++i)
        ++counts[0][src[first + own - 1 - i]];
    for (int value = 0; value < 256; ++value) {
        uint sum = 0;
        for (int copy = 0; copy < 8; ++copy)
            sum += counts[copy][value];
        if (sum != 0)
            atomic_add(dst + value, sum);
    }
}

#else

// For a GPU: neighbouring work-items use neighbouring copies, which lie in different banks of local memory.
kernel void histogram(global const uchar* restrict src, global uint* dst, ulong count)
{
    local uint counts[256 * COPIES];
    int id = get_local_id(0);
    for (int i = id; i < 256 * COPIES; i += get_local_size(0))
        counts[i] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    // Each round has several loads under way before it needs the first.
    local uint* own = counts + id % COPIES;
    size_t stride = get_global_size(0) * 4 * WORDS, whole = count - count % (4 * WORDS);
    for (size_t at = get_global_id(0) * 4 * WORDS; at < whole; at += 4 * stride) {
        uint words[4][WORDS];
        UNROLLED for (int load = 0; load < 4; ++load)
            loadWords(words[load], src + (at + load * stride < whole ? at + load * stride : at));
        UNROLLED for (int load = 0; load < 4; ++load) {
            if (at + load * stride < whole) {
                UNROLLED for (int i = 0; i < 4 * WORDS; ++i)
                    atomic_inc(own + byteOf(words[load], i) * COPIES);
            }
        }
    }
    for (size_t at = whole + get_global_id(0); at < count; at += get_global_size(0))
        atomic_inc(own + src[at] * COPIES);
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int value = id; value < 256; value += get_local_size(0)) {
        uint sum = 0;
        UNROLLED for (int copy = 0; copy < COPIES; ++copy)
            sum += counts[value * COPIES + (copy + id * COPIES / 32) % COPIES];
        if (sum != 0)
            atomic_add(dst + value, sum);
    }
}

#endif
