// One three-byte pixel for each work-item, written as a first attempt would be.
typedef struct { uchar r, g, b; } Pixel;

uchar weighted(Pixel p, float r, float g, float b)
{
    float sum = r * p.r + g * p.g + b * p.b;
    return sum > 255.0f ? 255.0f : sum;
}

kernel void sepia(global const Pixel* src, global Pixel* dst)
{
    size_t i = get_global_id(0);
    Pixel p = src[i];
    dst[i].r = weighted(p, 0.393f, 0.769f, 0.189f);
    dst[i].g = weighted(p, 0.349f, 0.686f, 0.168f);
    dst[i].b = weighted(p, 0.272f, 0.534f, 0.131f);
}
