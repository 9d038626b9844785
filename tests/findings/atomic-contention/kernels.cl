// Both count values in 16 bins. In `slow`, every work-item adds to the same few words of global memory.
kernel void slow(global const float* a, global uint* bins)
{
    atomic_inc(&bins[(int)(a[get_global_id(0)] * 16) & 15]);
}

kernel void fixed(global const float* a, global uint* bins)
{
    local uint own[16];
    int id = get_local_id(0);
    if (id < 16)
        own[id] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int part = 0; part < 16; ++part)
        atomic_inc(&own[(int)(a[part * get_global_size(0) + get_global_id(0)] * 16) & 15]);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < 16)
        atomic_add(&bins[id], own[id]);
}
