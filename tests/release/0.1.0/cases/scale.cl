#include "factor.h"

typedef struct {
    char on;
    float2 range;
} Limits;

kernel void scale(global const int* src, global int* dst, Limits limits)
{
    size_t i = get_global_id(0);
    dst[i] = src[i] * FACTOR + BIAS + limits.on;
    if (i == 0)
        printf("first\n");
}

kernel void overrun(global int* dst)
{
    dst[get_global_id(0)] = dst[get_global_id(0) + 1];
}
