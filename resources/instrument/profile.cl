// What runtime.cl calls in a program that is instrumented for a profile. core/model/Instrumented.h describes the record.
//
// The host gives kli_run.w: the kernel's part << 32 | whether the driver chooses the groups << 16 | how many of the
// launch's warps are recorded << 8 | the place of the first among the kernel's. From the kernel's start on:
//   x  where the lane's steps go << 32 | how many work-groups this one is counted for. Either may be 0.
//   y  the copy of the counts that it adds to << 32 | where the kernel's part starts

#if __OPENCL_C_VERSION__ >= 120
#define KLI_CALLED static __attribute__((noinline))
#else
#define KLI_CALLED __attribute__((noinline))
#endif

// Cuts `count` things into runs of `length`, and picks one at random from each. That one gets the length of its run.
KLI_CALLED uint kli_weight(ulong index, ulong count, ulong length, uint seed)
{
    const ulong run = index / length;
    const uint own = (uint)min(length, count - run * length);
    uint hash = ((uint)run + seed * 40503u + 1) * 2654435761u;
    hash = (hash ^ hash >> 15) * 2246822519u;
    return index - run * length == (hash ^ hash >> 13) % own ? own : 0;
}

// Gives kli_run's x and y. All ids are linear.
KLI_CALLED ulong2 kli_choose(__global ulong* record, ulong launch, uint seed, ulong item, ulong items, ulong inGroup,
                             ulong groupSize, ulong group, ulong groups)
{
    const ulong start = KLI_PARTS + (launch >> 32) * KLI_PART_WORDS;
    __global ulong* part = record + start;
    // The groups that one driver chooses say nothing about another's, so work-items are then taken in their order.
    if (launch >> 16 & 1) {
        groupSize = 256;
        inGroup = item % 256;
        group = item / 256;
        groups = (items + 255) / 256;
    }
    const ulong every = max(min(part[KLI_COUNTS_EVERY], groups / 8), (ulong)1);
    if (every > 1 && item == 0)
        part[KLI_IS_SAMPLED] = 1;

    const ulong recorded = launch >> 8 & 255;
    const ulong warpsInGroup = (groupSize + KLI_WARP - 1) / KLI_WARP;
    const ulong warps = launch >> 16 & 1 ? (items + KLI_WARP - 1) / KLI_WARP : groups * warpsInGroup;
    const ulong warp = group * warpsInGroup + inGroup / KLI_WARP;
    const ulong length = (warps + recorded - 1) / max(recorded, (ulong)1);
    const uint weight = recorded == 0 ? 0 : kli_weight(warp, warps, length, seed + 1);
    ulong lane = 0;
    if (weight != 0) {
        lane = KLI_LANES + (((launch & 255) + warp / length) * KLI_WARP + inGroup % KLI_WARP) *
                               (KLI_LANE_WORDS + KLI_LANE_STEPS);
        part[lane + 1] = weight;
    }
    return (ulong2)(lane << 32 | (every == 1 ? 1 : kli_weight(group, groups, every, seed)),
                    group % KLI_COUNT_COPIES << 32 | start);
}

// From OpenCL C 2.0 on, the last group of a launch may be smaller than the others.
#if __OPENCL_C_VERSION__ >= 200
#define KLI_GROUP_SIDE get_enqueued_local_size
#else
#define KLI_GROUP_SIDE get_local_size
#endif

#define KLI_CHOOSE(record, run)                                                                                        \
    kli_choose(record, run.w, run.z >> 32, run.x, (ulong)get_global_size(0) * get_global_size(1) * get_global_size(2), \
               get_local_id(0) + KLI_GROUP_SIDE(0) * (get_local_id(1) + KLI_GROUP_SIDE(1) * get_local_id(2)),          \
               KLI_GROUP_SIDE(0) * KLI_GROUP_SIDE(1) * KLI_GROUP_SIDE(2),                                              \
               get_group_id(0) + get_num_groups(0) * (get_group_id(1) + (ulong)get_num_groups(1) * get_group_id(2)),   \
               (ulong)get_num_groups(0) * get_num_groups(1) * get_num_groups(2))

// Adds `amount` to the site's count, and records the step. Not every device has atomics of 64 bits.
KLI_CALLED void kli_note(__global ulong* record, ulong x, ulong y, uint site, ulong step, ulong bounds, uint amount)
{
    __global ulong* part = record + (uint)y;
    const ulong added = (ulong)(uint)x * amount;
    if (added != 0) {
        volatile __global uint* count = (volatile __global uint*)(part + KLI_COUNTS + (y >> 32) * KLI_SITES + site);
        const uint carry = (uint)(added >> 32) + (atomic_add(count, (uint)added) > ~(uint)added ? 1 : 0);
        if (carry != 0)
            atomic_add(count + 1, carry);
    }
    if (x >> 32 == 0)
        return;
    __global ulong* lane = part + (x >> 32);
    const ulong steps = lane[0];
    if (steps > KLI_LANE_STEPS || (steps == 0 && part[KLI_FIRST_SITE] != 0 && part[KLI_FIRST_SITE] != site))
        return;
    lane[0] = steps + 1;
    if (steps < KLI_LANE_STEPS)
        lane[KLI_LANE_WORDS + steps] = step;
    if (bounds != 0)
        part[KLI_SITE_BOUNDS + site] = bounds;
}

#define KLI_NOTE(record, run, site, bounds, offset, amount)                                                            \
    (run.x == 0 ? (void)0                                                                                              \
                : kli_note(record, run.x, run.y, site,                                                                 \
                           site | min(run.z >> 20 & 0xfff, (ulong)15) << KLI_DEPTH_SHIFT |                             \
                               (ulong)(offset) << KLI_OFFSET_SHIFT,                                                    \
                           bounds, amount))
