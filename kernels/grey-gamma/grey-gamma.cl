// The grey that is as bright as each sRGB pixel. Samples are not proportional to light, so mixing them as they are makes
// strong colours too dark. The project's formulas make the tables, which spare the kernel four powers for each pixel.

#include "../common/words.h"

#define GREY(r, g, b) toGrey[(int)(0.2126f * toLight[r] + 0.7152f * toLight[g] + 0.0722f * toLight[b] + 0.5f)]

kernel void greyGamma(global const uchar* restrict src, global uchar* restrict dst,
                      global const float* restrict toLight, global const uchar* restrict toGrey)
{
#include "../common/greys.h"
}
