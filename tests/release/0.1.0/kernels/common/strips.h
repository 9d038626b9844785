// For filters that read REACH bytes to the left and right, in rows of pixels with CHANNELS bytes each. Beyond the
// picture's edge, the nearest pixel is repeated. Rows are padded to a multiple of 16 bytes.

#pragma once

// With WORDS 0, a work-item loops over this many bytes of one row, and the compiler makes the loop use a CPU's vectors.
#define SPAN 8192

global const uchar* rowOf(global const uchar* picture, int y, int height, int pitch)
{
    return picture + (size_t)clamp(y, 0, height - 1) * pitch;
}

int nearestByte(int x, int rowBytes)
{
    return x < 0 ? (x + 8 * CHANNELS) % CHANNELS : x >= rowBytes ? rowBytes - CHANNELS + (x - rowBytes) % CHANNELS : x;
}

#if WORDS
#include "words.h"

// On a GPU, a work-item goes down ROWS rows of a strip that is OWN bytes wide, with MARGIN words to each side.
#define OWN (4 * WORDS)
#define MARGIN ((REACH + 3) / 4)
#define STRIP (WORDS + 2 * MARGIN)

// Whether the row ends within reach of the strip, but not with it. Kernels test this once, outside their loops.
bool isRagged(int x, int rowBytes)
{
    return x + OWN + REACH > rowBytes && x + OWN != rowBytes;
}

__attribute__((always_inline)) void loadStrip(uint* strip, global const uchar* row, int x, int rowBytes, bool ragged)
{
    if (ragged) {
        UNROLLED for (int i = 0; i < 4 * STRIP; ++i) setByte(strip, i, row[nearestByte(x + i - 4 * MARGIN, rowBytes)]);
        return;
    }
    uint* own = strip + MARGIN;
    loadWords(own, row + x);
    uint first[MARGIN], last[MARGIN];
    UNROLLED for (int i = 0; i < 4 * MARGIN; ++i)
    {
        setByte(first, i, byteOf(own, nearestByte(i - 4 * MARGIN, OWN)));
        setByte(last, i, byteOf(own, nearestByte(OWN + i, OWN)));
    }
    global const uint* words = (global const uint*)(row + x);
    UNROLLED for (int i = 0; i < MARGIN; ++i)
    {
        strip[i] = x == 0 ? first[i] : words[i - MARGIN];
        own[WORDS + i] = x + OWN == rowBytes ? last[i] : words[WORDS + i];
    }
}
#endif
