// Conway's Game of Life, on a world whose edges meet. A cell must see its neighbours as they were, so each generation
// reads one picture and writes another. The project carries the result over to the next frame.

int isAlive(global const uchar* world, int x, int y)
{
    int width = get_global_size(0), height = get_global_size(1);
    return world[(y + height) % height * width + (x + width) % width] >= 128;
}

kernel void life(global const uchar* src, global uchar* dst)
{
    int x = get_global_id(0), y = get_global_id(1);
    int around = -isAlive(src, x, y);
    for (int down = -1; down <= 1; ++down) {
        for (int right = -1; right <= 1; ++right)
            around += isAlive(src, x + right, y + down);
    }
    dst[y * get_global_size(0) + x] = around == 3 || (around == 2 && isAlive(src, x, y)) ? 255 : 0;
}
