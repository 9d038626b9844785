// Any number of work-items can share this loop. slow.klathe launches one work-group.
kernel void scale(global const float* a, global float* b, int count)
{
    for (int i = get_global_id(0); i < count; i += get_global_size(0))
        b[i] = 2 * a[i];
}
