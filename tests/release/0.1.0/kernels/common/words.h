// A GPU only reaches its memory's speed with wide loads, so its variants move bytes as WORDS 32-bit words at a time:
// 1, 2 or 4. Once loops are unrolled, all indices are constants, and the arrays of words become registers.

#pragma once

#define UNROLLED _Pragma("unroll")

// The address must be a multiple of 4 * WORDS.
void loadWords(uint* words, global const uchar* from)
{
#if WORDS == 4
    vstore4(*(global const uint4*)from, 0, words);
#elif WORDS == 2
    vstore2(*(global const uint2*)from, 0, words);
#else
    *words = *(global const uint*)from;
#endif
}

// Of three bytes each, 4 * WORDS of them.
void loadPixels(uint* words, global const uchar* from)
{
    for (int i = 0; i < 3; ++i)
        loadWords(words + i * WORDS, from + 4 * i * WORDS);
}

void storeWords(const uint* words, global uchar* to)
{
#if WORDS == 4
    *(global uint4*)to = vload4(0, words);
#elif WORDS == 2
    *(global uint2*)to = vload2(0, words);
#else
    *(global uint*)to = *words;
#endif
}

uint byteOf(const uint* words, int index)
{
    return words[index / 4] >> index % 4 * 8 & 255;
}

// The bytes of a word must be set in order.
void setByte(uint* words, int index, uint byte)
{
    words[index / 4] = (index % 4 == 0 ? 0 : words[index / 4]) | byte << index % 4 * 8;
}
