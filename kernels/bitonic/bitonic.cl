// One pass of a bitonic sort, for any count. Each work-item puts one pair of elements in order.
//
// Stage s turns sorted runs of 2^s elements into runs of twice that length. Its first pass pairs each element with its
// mirror image in the longer run. Each later pass pairs elements at half the distance of the pass before.
kernel void sortPairs(global uchar* dst, uint count, uint distance, int mirrors)
{
    uint pair = get_global_id(0);
    uint low = pair / distance * 2 * distance + pair % distance;
    uint high = mirrors ? low ^ (2 * distance - 1) : low + distance;
    // Elements beyond the end count as larger than all others, so they never have to move.
    if (high < count && dst[high] < dst[low]) {
        uchar larger = dst[low];
        dst[low] = dst[high];
        dst[high] = larger;
    }
}
