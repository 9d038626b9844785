// A filter as one would first write it.
kernel void blur(global const uchar4* src, global uchar4* dst)
{
    int x = get_global_id(0), y = get_global_id(1);
    int width = get_global_size(0), height = get_global_size(1);
    float4 sum = 0;
    for (int dy = -1; dy <= 1; ++dy) {
        for (int dx = -1; dx <= 1; ++dx) {
            int column = clamp(x + dx, 0, width - 1);
            int row = clamp(y + dy, 0, height - 1);
            sum += convert_float4(src[row * width + column]);
        }
    }
    dst[y * width + x] = convert_uchar4_sat_rte(sum / 9);
}
