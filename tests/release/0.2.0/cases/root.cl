kernel void root(global const float* src, global float* dst)
{
    size_t i = get_global_id(0);
    dst[i] = sqrt(src[i] * 0.3 - 1);
}
