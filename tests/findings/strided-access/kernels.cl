// Both double a matrix. In `slow`, neighbouring work-items are in different rows.
kernel void slow(global const float* a, global float* b, int n)
{
    int i = get_global_id(0) * n + get_global_id(1);
    b[i] = 2 * a[i];
}

kernel void fixed(global const float* a, global float* b, int n)
{
    int i = get_global_id(1) * n + get_global_id(0);
    b[i] = 2 * a[i];
}
