// One work-item for each number. Press F5, and drag the slider.

kernel void scale(global const float* src, global float* dst, float factor)
{
    size_t i = get_global_id(0);
    dst[i] = src[i] * factor;
}
