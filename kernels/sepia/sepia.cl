// Tones a picture like an old photograph. Change something, and press F5.

typedef struct { uchar r, g, b; } Pixel;

typedef struct {
    float strength; // 0 keeps the colours, 1 is full sepia.
    float3 tint;    // Scales red, green and blue.
} Look;

uchar toned(float own, float sepia, float strength)
{
    float value = own + strength * (sepia - own) + 0.5f;
    return value < 0.0f ? 0.0f : value > 255.0f ? 255.0f : value;
}

kernel void sepia(global const Pixel* src, global Pixel* dst, Look look)
{
    size_t i = get_global_id(0);
    float r = src[i].r, g = src[i].g, b = src[i].b;
    float red = 0.393f * r + 0.769f * g + 0.189f * b;
    float green = 0.349f * r + 0.686f * g + 0.168f * b;
    float blue = 0.272f * r + 0.534f * g + 0.131f * b;
    dst[i].r = toned(r, look.tint.x * red, look.strength);
    dst[i].g = toned(g, look.tint.y * green, look.strength);
    dst[i].b = toned(b, look.tint.z * blue, look.strength);
}
