// The luma of Rec. 601, 0.299 R + 0.587 G + 0.114 B, rounded to the nearest. The weights are in 65,536ths.

#include "../common/words.h"

uint greyOf(uint r, uint g, uint b)
{
    return (19595 * r + 38470 * g + 7471 * b + 32768) >> 16;
}

kernel void grey(global const uchar* restrict src, global uchar* restrict dst)
{
#if !WORDS
    // One pixel for each work-item. A CPU's driver runs several work-items in one vector.
    size_t i = get_global_id(0);
    dst[i] = greyOf(src[3 * i], src[3 * i + 1], src[3 * i + 2]);
#else
    // For a GPU: 4 * WORDS pixels for each work-item, in three loads and one store.
    size_t first = get_global_id(0) * 4 * WORDS;
    uint in[3 * WORDS], out[WORDS];
    loadPixels(in, src + 3 * first);
    UNROLLED for (int i = 0; i < 4 * WORDS; ++i)
        setByte(out, i, greyOf(byteOf(in, 3 * i), byteOf(in, 3 * i + 1), byteOf(in, 3 * i + 2)));
    storeWords(out, dst + first);
#endif
}
