// A 5x5 Gaussian blur with the weights 1 4 6 4 1 across and down, rounded to the nearest. It treats a row as bytes,
// whose neighbours lie CHANNELS apart. No sum exceeds 16 bits.

#define REACH (2 * CHANNELS)
#include "../common/strips.h"

#define WEIGHED(a, b, c, d, e) ((a) + (e) + 4 * ((b) + (d)) + 6 * (c))

#if !WORDS

kernel void gaussian(global const uchar* restrict src, global uchar* restrict dst, int width, int height, int pitch,
                     int channels)
{
    int x = get_global_id(0) * SPAN, y = get_global_id(1);
    int rowBytes = width * CHANNELS, count = min(rowBytes - x, SPAN);
    if (count <= 0)
        return;
    global const uchar *a = rowOf(src, y - 2, height, pitch), *b = rowOf(src, y - 1, height, pitch),
                       *c = rowOf(src, y, height, pitch), *d = rowOf(src, y + 1, height, pitch),
                       *e = rowOf(src, y + 2, height, pitch);
#define COLUMN(at) WEIGHED(a[at], b[at], c[at], d[at], e[at])

    ushort columns[REACH + SPAN + REACH];
    for (int i = 0; i < min(count, SPAN); ++i)
        columns[REACH + i] = COLUMN(x + i);
    for (int i = 0; i < REACH; ++i) {
        columns[i] = COLUMN(nearestByte(x - REACH + i, rowBytes));
        columns[REACH + count + i] = COLUMN(nearestByte(x + count + i, rowBytes));
    }
    // Given a constant distance of 1, LLVM would carry the loads from round to round, and then make no vectors.
    global uchar* out = dst + (size_t)y * pitch + x;
    for (int i = 0; i < min(count, SPAN); ++i) {
        ushort sum = 128 + WEIGHED(columns[i], columns[i + channels], columns[i + 2 * channels],
                                   columns[i + 3 * channels], columns[i + 4 * channels]);
        out[i] = sum >> 8;
    }
}

#else

// Bytes `at` and `at` + 2 as the halves of one word, so that each addition does two.
uint pairOf(const uint* strip, int at)
{
    int shift = at % 4 * 8;
    return (shift < 16 ? strip[at / 4] >> shift : strip[at / 4] >> shift | strip[at / 4 + 1] << (32 - shift)) & 0x00ff00ff;
}

__attribute__((always_inline)) void blurStrip(global const uchar* src, global uchar* dst, int x,
                                              int top, int rowBytes, int height, int pitch, bool ragged)
{
    uint across[5][2 * WORDS]; // Of the last five rows: for each word, its even and its odd bytes.
    UNROLLED for (int row = 0; row < ROWS + 4; ++row) {
        uint strip[STRIP];
        loadStrip(strip, rowOf(src, top + row - 2, height, pitch), x, rowBytes, ragged);
        UNROLLED for (int i = 0; i < 2 * WORDS; ++i) {
            int at = 4 * (MARGIN + i / 2) + i % 2;
            across[row % 5][i] = WEIGHED(pairOf(strip, at - 2 * CHANNELS), pairOf(strip, at - CHANNELS), pairOf(strip, at),
                                         pairOf(strip, at + CHANNELS), pairOf(strip, at + 2 * CHANNELS));
        }
        if (row < 4)
            continue;
#define DOWN(i)                                                                                                        \
    (WEIGHED(across[(row + 1) % 5][i], across[(row + 2) % 5][i], across[(row + 3) % 5][i], across[(row + 4) % 5][i],   \
             across[row % 5][i]) + 0x00800080)
        uint out[WORDS];
        UNROLLED for (int i = 0; i < WORDS; ++i)
            out[i] = (DOWN(2 * i) >> 8 & 0x00ff00ff) | (DOWN(2 * i + 1) & 0xff00ff00);
        if (top + row - 4 < height)
            storeWords(out, dst + (size_t)(top + row - 4) * pitch + x);
    }
}

kernel void gaussian(global const uchar* restrict src, global uchar* restrict dst, int width, int height, int pitch,
                     int channels)
{
    int x = get_global_id(0) * OWN, top = get_global_id(1) * ROWS, rowBytes = width * CHANNELS;
    if (!isRagged(x, rowBytes))
        blurStrip(src, dst, x, top, rowBytes, height, pitch, false);
    else if (x < rowBytes)
        blurStrip(src, dst, x, top, rowBytes, height, pitch, true);
}

#endif
