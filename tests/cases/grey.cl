typedef struct { uint width, height, pitch; } Plane;

kernel void grey(global const uchar* src, global uchar* dst, const Plane from, const Plane to)
{
    uint x = get_global_id(0), y = get_global_id(1);
    if (x >= from.width || y >= from.height)
        return;
    float3 c = convert_float3(vload3(x, src + y * from.pitch));
    dst[y * to.pitch + x] = sqrt(dot(c * c, (float3)(0.2989f, 0.5870f, 0.1140f)));
}
