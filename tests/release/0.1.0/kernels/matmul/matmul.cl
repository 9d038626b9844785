// dst = src * other. A work-group copies a tile of each into local memory, where each number then serves TILE work-items.
// Press Tune to find the best tile for your device.

kernel void matmul(global const float* src, global const float* other, global float* dst, int rows, int columns)
{
    local float left[TILE][TILE];
    local float right[TILE][TILE];
    int x = get_local_id(0), y = get_local_id(1);
    int column = get_global_id(0), row = get_global_id(1);

    float sum = 0;
    for (int start = 0; start < INNER; start += TILE) {
        // Work-items beyond the edge must still reach the barriers, so they load zeros.
        left[y][x] = row < rows && start + x < INNER ? src[row * INNER + start + x] : 0;
        right[y][x] = start + y < INNER && column < columns ? other[(start + y) * columns + column] : 0;
        barrier(CLK_LOCAL_MEM_FENCE); // The tiles are whole.
        for (int k = 0; k < TILE; ++k)
            sum += left[y][k] * right[k][x];
        barrier(CLK_LOCAL_MEM_FENCE); // Nobody needs them any more.
    }
    if (row < rows && column < columns)
        dst[row * columns + column] = sum;
}
