// The median of each 3x3 block, which removes specks and keeps edges. With each of the block's columns sorted, it is the
// middle one of three: the greatest of the lows, the middle of the middles, and the least of the highs.

#define CHANNELS 1
#define REACH 1
#include "../common/strips.h"

#if WORDS
typedef uint Sample; // A GPU's registers have 32 bits.
#else
typedef uchar Sample;
#endif

Sample least(Sample a, Sample b, Sample c) { return min(min(a, b), c); }
Sample greatest(Sample a, Sample b, Sample c) { return max(max(a, b), c); }

Sample middle(Sample a, Sample b, Sample c)
{
#if WORDS
    return a + b + c - least(a, b, c) - greatest(a, b, c);
#else
    return max(min(a, b), min(max(a, b), c));
#endif
}

// COLUMN(x) gives the three samples of a column.
#define MEDIAN(l, m, r)                                                                                                \
    middle(greatest(least(COLUMN(l)), least(COLUMN(m)), least(COLUMN(r))),                                             \
           middle(middle(COLUMN(l)), middle(COLUMN(m)), middle(COLUMN(r))),                                            \
           least(greatest(COLUMN(l)), greatest(COLUMN(m)), greatest(COLUMN(r))))

#if !WORDS

kernel void median(global const uchar* restrict src, global uchar* restrict dst, int width, int height, int pitch)
{
    int x = get_global_id(0) * SPAN, y = get_global_id(1);
    global const uchar *a = rowOf(src, y - 1, height, pitch), *b = rowOf(src, y, height, pitch),
                       *c = rowOf(src, y + 1, height, pitch);
#define COLUMN(at) a[at], b[at], c[at]

    // Work-items take the pixels between the first and the last, and the first work-item those two.
    global uchar* out = dst + (size_t)y * pitch;
    for (int i = 0; i < min(width - 2 - x, SPAN); ++i)
        out[x + i + 1] = MEDIAN(x + i, x + i + 1, x + i + 2);
    if (x == 0) {
        out[0] = MEDIAN(0, 0, min(1, width - 1));
        out[width - 1] = MEDIAN(max(width - 2, 0), width - 1, width - 1);
    }
}

#else

// The compiler sees that neighbours share columns, and sorts each once.
__attribute__((always_inline)) void medianStrip(global const uchar* src, global uchar* dst, int x,
                                                int top, int width, int height, int pitch, bool ragged)
{
    uint strips[3][STRIP]; // The last three rows.
#define COLUMN(at) byteOf(strips[0], at), byteOf(strips[1], at), byteOf(strips[2], at)
    UNROLLED for (int row = 0; row < ROWS + 2; ++row) {
        loadStrip(strips[row % 3], rowOf(src, top + row - 1, height, pitch), x, width, ragged);
        if (row < 2)
            continue;
        uint out[WORDS];
        UNROLLED for (int i = 0; i < OWN; ++i)
            setByte(out, i, MEDIAN(4 * MARGIN + i - 1, 4 * MARGIN + i, 4 * MARGIN + i + 1));
        if (top + row - 2 < height)
            storeWords(out, dst + (size_t)(top + row - 2) * pitch + x);
    }
}

kernel void median(global const uchar* restrict src, global uchar* restrict dst, int width, int height, int pitch)
{
    int x = get_global_id(0) * OWN, top = get_global_id(1) * ROWS;
    if (!isRagged(x, width))
        medianStrip(src, dst, x, top, width, height, pitch, false);
    else if (x < width)
        medianStrip(src, dst, x, top, width, height, pitch, true);
}

#endif
