// Gives another result on each driver.
kernel void k(global float* dst)
{
#ifdef __x86_64__
    *dst = 1;
#else
    *dst = 2;
#endif
}
