// Water. Drag the mouse over it to make waves.
// A cell holds its height (x) and its speed (y). Each
// frame starts with the cells that the last one ended
// with, because the project carries them over.

float at(global const float2* cells, int x, int y)
{
    x = clamp(x, 0, (int)get_global_size(0) - 1);
    y = clamp(y, 0, (int)get_global_size(1) - 1);
    return cells[y * get_global_size(0) + x].x;
}

kernel void ripple(global const float2* src,
                   global float2* next, float damping,
                   float2 finger, int isDown)
{
    int x = get_global_id(0), y = get_global_id(1);
    int i = y * get_global_size(0) + x;
    float2 cell = src[i];

    // The neighbours pull a cell towards their mean.
    float around = at(src, x - 1, y) + at(src, x + 1, y)
                 + at(src, x, y - 1) + at(src, x, y + 1);
    cell.y += 0.4f * (around - 4 * cell.x);
    cell.x += cell.y;
    cell *= 1 - damping;

    float2 away = (float2)(x, y) - finger;
    float press = isDown * exp(-dot(away, away) / 16);
    cell.x = mix(cell.x, -2.0f, press);
    next[i] = cell;
}

// Slopes that face the light are bright.
kernel void draw(global const float2* cells,
                 global uchar4* dst)
{
    int x = get_global_id(0), y = get_global_id(1);
    float slope = at(cells, x + 1, y + 1)
                - at(cells, x - 1, y - 1);
    float4 colour = (float4)(20, 100, 160, 255)
                  + (float4)(420, 380, 260, 0) * slope;
    int i = y * get_global_size(0) + x;
    dst[i] = convert_uchar4_sat(colour);
}
