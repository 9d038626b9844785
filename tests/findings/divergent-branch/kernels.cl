// Both treat odd and even elements differently. In `slow`, neighbouring work-items go different ways.
float odd(float x)
{
    for (int round = 0; round < 64; ++round)
        x = sqrt(x + 1);
    return x;
}

float even(float x)
{
    for (int round = 0; round < 64; ++round)
        x = 1 / (x + 2);
    return x;
}

kernel void slow(global const float* a, global float* b)
{
    int i = get_global_id(0);
    if (i % 2 == 1)
        b[i] = odd(a[i]);
    else
        b[i] = even(a[i]);
}

kernel void fixed(global const float2* a, global float2* b)
{
    int i = get_global_id(0);
    float2 both = a[i];
    b[i] = (float2)(even(both.x), odd(both.y));
}
