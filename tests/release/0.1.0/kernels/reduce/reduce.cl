// Adds up all pixels. Work-groups cannot wait for each other, so it takes two launches: each group adds up its own part,
// and then one group adds up the parts.

// In each round, half of the work-items that are left take over the others' sums. The group's size is a power of two.
ulong sumOfGroup(ulong own, local ulong* sums)
{
    int id = get_local_id(0);
    sums[id] = own;
    for (int left = get_local_size(0) / 2; left > 0; left /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE); // All work-items must get here, the idle ones too.
        if (id < left)
            sums[id] += sums[id + left];
    }
    return sums[id]; // The whole group's, for work-item 0.
}

kernel void sumParts(global const uchar* src, ulong count, global ulong* parts, local ulong* sums)
{
    // Neighbouring work-items read neighbouring pixels, which a GPU does in one load.
    ulong own = 0;
    for (int round = 0; round < EACH; ++round) {
        size_t i = (get_group_id(0) * EACH + round) * get_local_size(0) + get_local_id(0);
        own += i < count ? src[i] : 0;
    }
    ulong sum = sumOfGroup(own, sums);
    if (get_local_id(0) == 0)
        parts[get_group_id(0)] = sum;
}

kernel void sumAll(global const ulong* parts, ulong count, global ulong* dst, local ulong* sums)
{
    ulong own = 0;
    for (size_t i = get_local_id(0); i < count; i += get_local_size(0))
        own += parts[i];
    ulong sum = sumOfGroup(own, sums);
    if (get_local_id(0) == 0)
        *dst = sum;
}
