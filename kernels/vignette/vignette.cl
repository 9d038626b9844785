// Darkens a picture towards its edges. One work-item
// does one pixel. Drag a slider, or change the code:
// it runs again by itself.

kernel void vignette(global const uchar4* src,
                     global uchar4* dst,
                     float strength, float radius)
{
    int x = get_global_id(0), y = get_global_id(1);
    int width = get_global_size(0);
    float2 size = (float2)(width, get_global_size(1));
    float away = length((float2)(x, y) / size - 0.5f);
    float dark = smoothstep(0.1f, radius, away);

    float4 colour = convert_float4(src[y * width + x]);
    colour.xyz *= 1 - strength * dark;
    dst[y * width + x] = convert_uchar4_sat_rte(colour);
}
