kernel void add(global const int* src, global int* dst, int amount, global int* unused)
{
    size_t i = get_global_id(0);
    dst[i] = src[i] + amount * FACTOR;
}
