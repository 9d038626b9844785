// Both transpose through a tile. In `slow`, each column of the tile lies in one bank.
void transpose(global const float* a, global float* b, int n, local float* tile, int pitch)
{
    int x = get_local_id(0), left = 32 * get_group_id(0), top = 32 * get_group_id(1);
    for (int y = get_local_id(1); y < 32; y += 8)
        tile[y * pitch + x] = a[(top + y) * n + left + x];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int y = get_local_id(1); y < 32; y += 8)
        b[(left + y) * n + top + x] = tile[x * pitch + y];
}

kernel void slow(global const float* a, global float* b, int n)
{
    local float tile[32 * 32];
    transpose(a, b, n, tile, 32);
}

kernel void fixed(global const float* a, global float* b, int n)
{
    local float tile[32 * 33];
    transpose(a, b, n, tile, 33);
}
