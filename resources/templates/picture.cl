// One work-item for each pixel. Press F5, and drop a picture of your own on the window.

kernel void brighten(global const uchar4* src, global uchar4* dst, int width, float gain)
{
    int at = get_global_id(1) * width + get_global_id(0);
    float4 colour = convert_float4(src[at]);
    colour.xyz *= gain;
    dst[at] = convert_uchar4_sat_rte(colour);
}
