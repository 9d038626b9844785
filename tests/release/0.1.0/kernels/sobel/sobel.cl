// The Sobel derivative from left to right, in 16 signed bits: -1 0 1 across, times 1 2 1 down.

#define CHANNELS 1
#define REACH 1
#include "../common/strips.h"

#if !WORDS

kernel void sobel(global const uchar* restrict src, global short* restrict dst, int width, int height, int pitch)
{
    int x = get_global_id(0) * SPAN, y = get_global_id(1);
    global const uchar *a = rowOf(src, y - 1, height, pitch), *b = rowOf(src, y, height, pitch),
                       *c = rowOf(src, y + 1, height, pitch);
#define SLOPE(left, right) (a[right] - a[left] + 2 * (b[right] - b[left]) + c[right] - c[left])

    // Work-items take the pixels between the first and the last, and the first work-item those two.
    global short* out = dst + (size_t)y * pitch;
    for (int i = 0; i < min(width - 2 - x, SPAN); ++i)
        out[x + i + 1] = SLOPE(x + i, x + i + 2);
    if (x == 0) {
        out[0] = SLOPE(0, min(1, width - 1));
        out[width - 1] = SLOPE(max(width - 2, 0), width - 1);
    }
}

#else

__attribute__((always_inline)) void slopeStrip(global const uchar* src, global short* dst, int x,
                                               int top, int width, int height, int pitch, bool ragged)
{
    int across[3][OWN]; // Of the last three rows.
    UNROLLED for (int row = 0; row < ROWS + 2; ++row) {
        uint strip[STRIP];
        loadStrip(strip, rowOf(src, top + row - 1, height, pitch), x, width, ragged);
        UNROLLED for (int i = 0; i < OWN; ++i)
            across[row % 3][i] = byteOf(strip, 4 * MARGIN + i + 1) - byteOf(strip, 4 * MARGIN + i - 1);
        if (row < 2)
            continue;
#define DOWN(i) (uint)(across[(row + 1) % 3][i] + 2 * across[(row + 2) % 3][i] + across[row % 3][i])
        uint out[2 * WORDS];
        UNROLLED for (int i = 0; i < 2 * WORDS; ++i)
            out[i] = (DOWN(2 * i) & 0xffff) | DOWN(2 * i + 1) << 16;
        if (top + row - 2 >= height)
            continue;
        global short* to = dst + (size_t)(top + row - 2) * pitch + x;
#if WORDS == 1
        *(global uint2*)to = vload2(0, out);
#else
        UNROLLED for (int i = 0; i < WORDS / 2; ++i)
            ((global uint4*)to)[i] = vload4(i, out);
#endif
    }
}

kernel void sobel(global const uchar* restrict src, global short* restrict dst, int width, int height, int pitch)
{
    int x = get_global_id(0) * OWN, top = get_global_id(1) * ROWS;
    if (!isRagged(x, width))
        slopeStrip(src, dst, x, top, width, height, pitch, false);
    else if (x < width)
        slopeStrip(src, dst, x, top, width, height, pitch, true);
}

#endif
