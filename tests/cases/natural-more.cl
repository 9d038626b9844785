// More kernels as a newcomer writes them. The range is the picture's width and height, unless a comment says otherwise.

typedef struct {
    uchar r, g, b;
} Pixel;

constant float bell[7] = {0.03f, 0.11f, 0.22f, 0.28f, 0.22f, 0.11f, 0.03f};

int mirror(int i, int n)
{
    if (i < 0)
        return -i;
    if (i >= n)
        return 2 * n - 2 - i;
    return i;
}

void order(uchar* a, uchar* b)
{
    uchar low = min(*a, *b);
    *b = max(*a, *b);
    *a = low;
}

kernel void threshold(global const uchar* src, global uchar* dst, int width, int height, int level)
{
    size_t i = get_global_id(1) * get_global_size(0) + get_global_id(0);
    if (src[i] > level)
        dst[i] = 255;
    else
        dst[i] = 0;
}

kernel void invert(global const Pixel* src, global Pixel* dst, int width, int height)
{
    int i = get_global_id(1) * width + get_global_id(0);
    Pixel p = src[i];
    p.r = 255 - p.r;
    p.g = 255 - p.g;
    p.b = 255 - p.b;
    dst[i] = p;
}

kernel void brighten(global const uchar4* src, global uchar4* dst, int width, int height)
{
    int i = get_global_id(1) * width + get_global_id(0);
    float4 colour = convert_float4(src[i]);
    colour.xyz *= 1.25f;
    dst[i] = convert_uchar4_sat(colour);
}

kernel void swap(global const uchar* src, global uchar* dst, int width, int height)
{
    size_t i = get_global_id(1) * width + get_global_id(0);
    vstore3(vload3(i, src).zyx, i, dst);
}

kernel void box(global const uchar* src, global uchar* dst, int width, int height, int radius)
{
    int x = get_global_id(0), y = get_global_id(1);
    int sum = 0, count = 0;
    for (int v = y - radius; v <= y + radius; v++) {
        for (int u = x - radius; u <= x + radius; u++) {
            if (u < 0 || v < 0 || u >= width || v >= height)
                continue;
            sum += src[v * width + u];
            count++;
        }
    }
    dst[y * width + x] = sum / count;
}

kernel void rows(global const float* src, global float* dst, int width, int height)
{
    int x = get_global_id(0), y = get_global_id(1);
    float sum = 0;
    for (int k = 0; k < 7; k++)
        sum += bell[k] * src[y * width + mirror(x + k - 3, width)];
    dst[y * width + x] = sum;
}

kernel void median(global const uchar* src, global uchar* dst, int width, int height)
{
    int x = get_global_id(0), y = get_global_id(1);
    uchar window[9];
    int n = 0;
    for (int j = -1; j <= 1; j++)
        for (int i = -1; i <= 1; i++)
            window[n++] = src[min(max(y + j, 0), height - 1) * width + min(max(x + i, 0), width - 1)];
    for (int i = 0; i < 5; i++)
        for (int j = i + 1; j < 9; j++)
            order(&window[i], &window[j]);
    dst[y * width + x] = window[4];
}

// The range is the number of cells.
kernel void life(global const uchar* src, global uchar* dst, int width, int height)
{
    int cell = get_global_id(0);
    int x = cell % width, y = cell / width;
    int alive = 0;
    for (int j = -1; j <= 1; j++)
        for (int i = -1; i <= 1; i++)
            if (i != 0 || j != 0)
                alive += src[(y + j + height) % height * width + (x + i + width) % width] & 1;
    dst[cell] = alive == 3 || (alive == 2 && (src[cell] & 1));
}

kernel void edges(global const uchar* src, global uchar* dst, uint width, uint height)
{
    uint x = get_global_id(0), y = get_global_id(1);
    if (x == 0 || y == 0 || x == width - 1 || y == height - 1) {
        dst[y * width + x] = 0;
        return;
    }
    global const uchar* p = src + y * width + x;
    int across = p[1] - p[-1], down = *(p + width) - *(p - width);
    dst[y * width + x] = convert_uchar_sat(abs(across) + abs(down));
}

// The range is the number of elements.
kernel void saxpy(global const float* src, global float* dst, int width, int height)
{
    int i = get_global_id(0);
    if (i < width * height)
        dst[i] += 2.5f * src[i];
}

// The product of the picture's first 64 columns with its first 64 rows.
kernel void product(global const float* src, global float* dst, int width, int height)
{
    int column = get_global_id(0), row = get_global_id(1);
    float sum = 0.0f;
    for (int k = 0; k < 64; k++)
        sum += src[row * width + k] * src[k * width + column];
    dst[row * width + column] = sum;
}
