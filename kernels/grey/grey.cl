// The luma of Rec. 601, 0.299 R + 0.587 G + 0.114 B, rounded to the nearest. The weights are in 65,536ths.

#include "../common/words.h"

#define GREY(r, g, b) ((19595 * (r) + 38470 * (g) + 7471 * (b) + 32768) >> 16)

kernel void grey(global const uchar* restrict src, global uchar* restrict dst)
{
#include "../common/greys.h"
}
