// In `slow`, the constants lack their f, so each round works in double precision.
kernel void slow(global const float* a, global float* b)
{
    float x = a[get_global_id(0)];
    for (int round = 0; round < 64; ++round)
        x = x * 0.9 + 0.3;
    b[get_global_id(0)] = x;
}

kernel void fixed(global const float* a, global float* b)
{
    float x = a[get_global_id(0)];
    for (int round = 0; round < 64; ++round)
        x = x * 0.9f + 0.3f;
    b[get_global_id(0)] = x;
}
