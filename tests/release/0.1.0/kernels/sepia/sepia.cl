// Tones a picture like an old photograph. Change something, and press F5.

typedef struct { uchar r, g, b; } Pixel;

typedef struct {
    float strength; // 0 keeps the colours, 1 is full sepia.
    float3 tint;    // Scales red, green and blue.
} Look;

// In this form, PoCL makes vectors of the work-items.
uint mixed(float r, float g, float b, float ofRed, float ofGreen, float ofBlue)
{
    int value = 0.5f + ofRed * r + ofGreen * g + ofBlue * b;
    return value < 0 ? 0 : value > 255 ? 255 : value;
}

uint red(float r, float g, float b, Look look)
{
    float kept = 1 - look.strength, toned = look.strength * look.tint.x;
    return mixed(r, g, b, kept + toned * 0.393f, toned * 0.769f, toned * 0.189f);
}

uint green(float r, float g, float b, Look look)
{
    float kept = 1 - look.strength, toned = look.strength * look.tint.y;
    return mixed(r, g, b, toned * 0.349f, kept + toned * 0.686f, toned * 0.168f);
}

uint blue(float r, float g, float b, Look look)
{
    float kept = 1 - look.strength, toned = look.strength * look.tint.z;
    return mixed(r, g, b, toned * 0.272f, toned * 0.534f, kept + toned * 0.131f);
}

#if !WORDS

// One pixel for each work-item. A CPU's driver runs several work-items in one vector.
kernel void sepia(global const Pixel* restrict src, global Pixel* restrict dst, Look look)
{
    size_t i = get_global_id(0);
    float r = src[i].r, g = src[i].g, b = src[i].b;
    dst[i].r = red(r, g, b, look);
    dst[i].g = green(r, g, b, look);
    dst[i].b = blue(r, g, b, look);
}

#else
#include "../common/words.h"

// For a GPU: 4 * WORDS pixels for each work-item, in three loads and three stores.
kernel void sepia(global const Pixel* restrict src, global Pixel* restrict dst, Look look)
{
    size_t first = get_global_id(0) * 4 * WORDS;
    uint in[3 * WORDS], out[3 * WORDS];
    loadPixels(in, &src[first].r);
    UNROLLED for (int i = 0; i < 12 * WORDS; i += 3) {
        float r = byteOf(in, i), g = byteOf(in, i + 1), b = byteOf(in, i + 2);
        setByte(out, i, red(r, g, b, look));
        setByte(out, i + 1, green(r, g, b, look));
        setByte(out, i + 2, blue(r, g, b, look));
    }
    UNROLLED for (int i = 0; i < 3 * WORDS; i += WORDS)
        storeWords(out + i, &dst[first].r + 4 * i);
}

#endif
