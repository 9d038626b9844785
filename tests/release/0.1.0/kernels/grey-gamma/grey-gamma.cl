// The grey that is as bright as each sRGB pixel. Samples are not proportional to light, so mixing them as they are makes
// strong colours too dark. The project's formulas make the tables, which spare the kernel four powers for each pixel.

#include "../common/words.h"

uint greyOf(uint r, uint g, uint b, global const float* toLight, global const uchar* toGrey)
{
    return toGrey[(int)(0.2126f * toLight[r] + 0.7152f * toLight[g] + 0.0722f * toLight[b] + 0.5f)];
}

kernel void greyGamma(global const uchar* restrict src, global uchar* restrict dst,
                      global const float* restrict toLight, global const uchar* restrict toGrey)
{
#if !WORDS
    // One pixel for each work-item. A CPU's driver runs several work-items in one vector.
    size_t i = get_global_id(0);
    dst[i] = greyOf(src[3 * i], src[3 * i + 1], src[3 * i + 2], toLight, toGrey);
#else
    // For a GPU: 4 * WORDS pixels for each work-item, in three loads and one store.
    size_t first = get_global_id(0) * 4 * WORDS;
    uint in[3 * WORDS], out[WORDS];
    loadPixels(in, src + 3 * first);
    UNROLLED for (int i = 0; i < 4 * WORDS; ++i)
        setByte(out, i, greyOf(byteOf(in, 3 * i), byteOf(in, 3 * i + 1), byteOf(in, 3 * i + 2), toLight, toGrey));
    storeWords(out, dst + first);
#endif
}
