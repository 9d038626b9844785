// A 15x15 convolution with many ways to divide its work, for tuners.py. `src` has a border of REACH on each side.
#define REACH 7
#define SIDE (2 * REACH + 1)
#define TILE_WIDTH (GROUP_X * EACH_X + 2 * REACH)
#define TILE_HEIGHT (GROUP_Y * EACH_Y + 2 * REACH)

#if ADJACENT
#define COLUMN(i) (get_local_id(0) * EACH_X + (i))
#else
#define COLUMN(i) (get_local_id(0) + (i) * GROUP_X)
#endif

kernel __attribute__((reqd_work_group_size(GROUP_X, GROUP_Y, 1))) void convolve(
    global const float* restrict src, constant float* weights, global float* restrict dst, int width)
{
    const int pitch = width + 2 * REACH;
    const int left = get_group_id(0) * GROUP_X * EACH_X, top = get_group_id(1) * GROUP_Y * EACH_Y;
    const int row = get_local_id(1) * EACH_Y;
    src += top * pitch + left;
#if TILED
    local float tile[TILE_HEIGHT][TILE_WIDTH + PADDING];
    for (int y = get_local_id(1); y < TILE_HEIGHT; y += GROUP_Y) {
        for (int x = get_local_id(0); x < TILE_WIDTH; x += GROUP_X)
            tile[y][x] = src[y * pitch + x];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
#define AT(x, y) tile[y][x]
#else
#define AT(x, y) src[(y) * pitch + (x)]
#endif

    float sums[EACH_Y][EACH_X] = {{0}};
#pragma unroll UNROLL
    for (int down = 0; down < SIDE; ++down) {
#pragma unroll
        for (int across = 0; across < SIDE; ++across) {
#pragma unroll
            for (int i = 0; i < EACH_X * EACH_Y; ++i)
                sums[i / EACH_X][i % EACH_X] +=
                    weights[down * SIDE + across] * AT((int)COLUMN(i % EACH_X) + across, row + i / EACH_X + down);
        }
    }
#pragma unroll
    for (int i = 0; i < EACH_X * EACH_Y; ++i)
        dst[(top + row + i / EACH_X) * width + left + COLUMN(i % EACH_X)] = sums[i / EACH_X][i % EACH_X];
}
