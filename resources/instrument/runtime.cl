// What an instrumented program calls. core/model/Instrumented.h describes the record, and the macros that say where its
// parts are come before this text. It stands before the user's own macros, so only the bodies of the macros here must
// keep to names that start with kli_.
//
// kli_run describes the launch:
//   x  the work-item's linear id
//   y  the launch's number << 32 | its form
//   z  how many launches and pieces came before << 32 | the depth of calls << 20 | flags << 16 | the watched id
//   w  the watched size << 48 | the watched offset
// For a profile, x, y and w are as profile.cl describes them.

#if __OPENCL_C_VERSION__ >= 120
#define KLI_INLINE static inline __attribute__((always_inline))
#define KLI_APART static __attribute__((noinline, cold))
#else
#define KLI_INLINE __attribute__((always_inline))
#define KLI_APART __attribute__((noinline, cold))
#endif

// A kernel that is said to be written with vectors is not vectorised across work-items. With AVX2, the vectoriser of
// Intel's CPU runtime can spoil a trace and leave the results right, so nothing would notice.
#if defined(KLI_NO_VECTORISING) || (KLI_TRACES && defined(cl_intel_vec_len_hint))
#define KLI_KERNEL_HINT __attribute__((vec_type_hint(float4)))
#else
#define KLI_KERNEL_HINT
#endif

#define KLI_RECORDED (1 << 16)
#define KLI_STARTED (1 << 17)
#define KLI_CHOSEN (1 << 18)
#define KLI_SIZE 0xffffffffffffUL

// How a site uses memory.
#define KLI_READS 1
#define KLI_WRITES 2
#define KLI_BLOCK 4    // Too much to record, or to send to a sink.
#define KLI_LENIENT 8  // A pointer of unknown origin may point to memory that is not in kli_regions.
#define KLI_INSIDE 16  // Only a bad index could lead outside the bounds.
#define KLI_QUIET 32   // Not worth an entry, unless it is left out.
#define KLI_PRIVATE 64 // Its addresses cannot be compared with those in kli_regions.
#define KLI_COPY 128   // The side of a block whose size is what is copied.

#if KLI_HAS_LOCAL
#define KLI_IF_LOCAL(text) , text
#else
#define KLI_IF_LOCAL(text)
#endif
#if KLI_HAS_REGIONS
#define KLI_IF_REGIONS(text) , text
#define KLI_REGIONS(count) ulong2 kli_regions[count + 1] = {(ulong2)0};
#define KLI_REGION(index, bounds) kli_regions[index] = bounds;
#else
#define KLI_IF_REGIONS(text)
#define KLI_REGIONS(count)
#define KLI_REGION(index, bounds)
#endif

#define KLI_KERNEL_PARAMETERS __global ulong* kli_record, ulong4 kli_run KLI_IF_LOCAL(__local ulong16* kli_local)
#define KLI_KERNEL_CONTEXT kli_record, kli_run KLI_IF_LOCAL(kli_local)
#define KLI_PARAMETERS KLI_KERNEL_PARAMETERS, __private uint* kli_faults KLI_IF_REGIONS(__private ulong2* kli_regions)
#define KLI_CONTEXT KLI_KERNEL_CONTEXT, kli_faults KLI_IF_REGIONS(kli_regions)

// A pointer may have another value once it is generic, so where there are such pointers, all are measured as such.
#if KLI_HAS_GENERIC
#define KLI_ADDRESS(pointer) ((ulong)(size_t)(const volatile void*)(pointer))
#else
#define KLI_ADDRESS(pointer) ((ulong)(size_t)(pointer))
#endif
#define KLI_CONSTANT_ADDRESS(pointer) ((ulong)(size_t)(pointer))

// The last term is 0. PoCL 3.1 crashes on a constant vector that holds the address of a local variable.
#define KLI_LOCAL_ADDRESS(pointer) (KLI_ADDRESS(pointer) + kli_zero(kli_run))
KLI_INLINE ulong kli_zero(ulong4 run)
{
    return run.w >> 63;
}

KLI_INLINE ulong2 kli_bounds(ulong start, ulong size, ulong id)
{
    return (ulong2)(start, size | id << 48);
}

// The host cannot know where a kernel's argument starts. A kernel that is called gets finished bounds.
KLI_INLINE ulong2 kli_argument(ulong2 given, ulong address, ulong id)
{
    if (given.x >> 48 != KLI_BEFORE_POINTER >> 48)
        return given;
    return (ulong2)(address - (given.x - KLI_BEFORE_POINTER), given.y >> 48 ? given.y : given.y | id << 48);
}

KLI_INLINE bool kli_is_chosen(ulong4 run)
{
    return KLI_TRACES && (run.z & KLI_CHOSEN);
}

KLI_INLINE ulong4 kli_start(__global ulong* record, ulong4 run)
{
    if (run.z & KLI_STARTED)
        return run;
    const ulong x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
    run.x = x - get_global_offset(0) +
            get_global_size(0) * (y - get_global_offset(1) + get_global_size(1) * (z - get_global_offset(2)));
    run.z |= KLI_STARTED;
#if KLI_PROFILES
    run.xy = KLI_CHOOSE(record, run);
#endif
    if (KLI_TRACES && (run.z & KLI_RECORDED)) {
        __global ulong* chosen = record + KLI_CHOSEN_ITEM;
        if ((chosen[0] == x) & (chosen[1] == y) & (chosen[2] == z))
            run.z |= KLI_CHOSEN;
        // Local memory is watched in the chosen work-item's group alone.
        if ((run.z & 0xffff) < KLI_FIRST_DATA && ((chosen[0] - x + get_local_id(0) >= get_local_size(0)) |
                                                  (chosen[1] - y + get_local_id(1) >= get_local_size(1)) |
                                                  (chosen[2] - z + get_local_id(2) >= get_local_size(2))))
            run.z |= 0xffff;
    }
    return run;
}

KLI_INLINE ulong4 kli_deeper(ulong4 run)
{
    run.z += (KLI_TRACES || KLI_PROFILES) << 20;
    return run;
}

// ---- Faults

// Whether no work-item of an earlier launch, and no lower one of this launch, has been here.
KLI_INLINE bool kli_is_first(__global ulong* fault, ulong item, uint order)
{
    volatile __global uint* keys = (volatile __global uint*)(fault + 1);
    const uint key = ~(uint)min(item, 0xfffffffeUL);
    return atomic_max(keys, ~order) <= ~order && atomic_max(keys + 1, key) < key;
}

// Some drivers put a copy of this at every site, and their build time grows with its accesses to memory.
KLI_APART void kli_report(__global ulong* record, ulong item, ulong launch, uint order, uint site, ulong bounds,
                          ulong offset, ulong sizeAndProblem)
{
    __global ulong* fault = record + KLI_FAULTS + 8 * site * KLI_FAULTS_PER_SITE;
    const uint owner = (bounds >> 48) + 1;
    _Pragma("nounroll") for (int i = 1; i < KLI_FAULTS_PER_SITE; ++i) {
        fault += 8;
        const uint found = atomic_cmpxchg((volatile __global uint*)(fault + 7), 0u, owner);
        if (found == 0 || found == owner)
            break;
    }
    const uint before = atomic_inc((volatile __global uint*)fault);
    if (!KLI_TRACES && before == ~0u)
        atomic_inc((volatile __global uint*)fault + 1);
    if (KLI_TRACES ? before == 0 : kli_is_first(fault, item, order)) {
        fault[2] = item;
        fault[3] = launch;
        fault[4] = bounds;
        fault[5] = offset;
        fault[6] = sizeAndProblem;
    }
}

KLI_INLINE void kli_fault(KLI_PARAMETERS, uint site, ulong bounds, ulong offset, ulong size, uint problem)
{
    ++*kli_faults;
    kli_report(kli_record, kli_run.x, kli_run.y, kli_run.z >> 32, site, bounds, offset, size << 8 | problem);
}

// A loop may wait for a value that a read which is left out will never give.
#define KLI_GIVES_UP (*kli_faults > 4096)

// ---- The trace

KLI_APART void kli_put(__global ulong* record, ulong head, ulong first, ulong second)
{
    const ulong count = record[KLI_ENTRY_COUNT]++;
    __global ulong* entry = record + KLI_ENTRIES + 3 * (count < KLI_KEPT ? count : KLI_KEPT + count % KLI_KEPT);
    entry[0] = head;
    entry[1] = first;
    entry[2] = second;
}

KLI_INLINE ulong kli_head(ulong4 run, uint site, ulong tag)
{
    return site | (run.z >> 20 & 0xfff) << 32 | tag << 48;
}

KLI_INLINE void kli_mark(__global ulong* record, ulong4 run, uint site, ulong tag, ulong first, ulong second)
{
#if KLI_PROFILES
    KLI_NOTE(record, run, site, first, 0, 1);
#else
    if (kli_is_chosen(run))
        kli_put(record, kli_head(run, site, tag), first, second);
#endif
}

KLI_INLINE void kli_pointer(__global ulong* record, ulong4 run, uint site, ulong address, ulong2 bounds)
{
    kli_mark(record, run, site, KLI_TAG_MARK, bounds.y, address - bounds.x);
}

#define KLI_MARK(site, bits) kli_mark(kli_record, kli_run, site, KLI_TAG_MARK, bits, 0)
#define KLI_POINTER(site, address, bounds) kli_pointer(kli_record, kli_run, site, address, bounds)
// `copy` is one of the functions kli_copy_ below.
#define KLI_STORED(copy, site, pointer, size)                                                                          \
    (kli_is_chosen(kli_run) ? copy(kli_record, kli_head(kli_run, site, KLI_TAG_STORED), 0, 0, pointer, size) : (void)0)

KLI_APART void kli_watched(volatile __global ulong* record, ulong item, ulong launch, int isChosen, uint use)
{
    if ((use & KLI_READS) && isChosen && record[KLI_ENTRY_COUNT] == record[KLI_WANTED_READ]) {
        for (int i = 0; i < 3; ++i)
            record[KLI_WRITER_OF_READ + i] = record[KLI_WRITER + i];
    }
    if (use & KLI_WRITES) {
        const uint number = atomic_inc((volatile __global uint*)(record + KLI_WRITER)) + 1;
        record[KLI_WRITER + 1] = item;
        record[KLI_WRITER + 2] = launch;
        if (isChosen && number <= record[KLI_WANTED_WRITE])
            record[KLI_ENTRY_OF_WRITE] = record[KLI_ENTRY_COUNT];
    }
}

KLI_INLINE void kli_watch(__global ulong* record, ulong4 run, uint use, ulong bounds, ulong offset, ulong size)
{
    const ulong start = run.w & KLI_SIZE;
    if (KLI_TRACES && ((use & KLI_WRITES) || kli_is_chosen(run)) &&
        (bounds >> 48 == (run.z & 0xffff)) & (offset + size > start) & (offset < start + (run.w >> 48)))
        kli_watched(record, run.x, run.y, kli_is_chosen(run), use);
}

// ---- Accesses

KLI_INLINE long kli_index(KLI_PARAMETERS, uint site, long index, ulong count, __private int* skips, bool isProven)
{
    if (isProven || (ulong)index < count)
        return index;
    kli_fault(KLI_CONTEXT, site, count, index, 0, KLI_OUTSIDE);
    kli_mark(kli_record, kli_run, site, KLI_TAG_LEFT_OUT, count, index);
    *skips = 1;
    return 0;
}

#if KLI_HAS_REGIONS
KLI_INLINE ulong2 kli_find(KLI_PARAMETERS, uint site, uint use, ulong2 bounds, ulong address, ulong size)
{
    if ((bounds.y >> 48) || (use & KLI_INSIDE))
        return bounds;
    for (int i = 0; !(use & KLI_PRIVATE) && kli_regions[i].y != 0; ++i) {
        if (address - kli_regions[i].x < (kli_regions[i].y & KLI_SIZE))
            return kli_regions[i];
    }
    if (!(use & KLI_LENIENT))
        return (ulong2)0;
    if (KLI_PROFILES)
        return (ulong2)0;
    if (!KLI_TRACES)
        kli_record[KLI_FAULTS + 8 * site * KLI_FAULTS_PER_SITE] = 1;
    return (ulong2)(address, size);
}
#define KLI_FIND(site, use, bounds, address, size) kli_find(KLI_CONTEXT, site, use, bounds, address, size)
#else
#define KLI_FIND(site, use, bounds, address, size) bounds
#endif

KLI_INLINE bool kli_allows(KLI_PARAMETERS, uint site, uint use, ulong2 bounds, ulong address, ulong size,
                           uint alignment, int skips)
{
#if KLI_PROFILES
    // A whole group makes one asynchronous copy.
    const bool isFirst = (get_local_id(0) | get_local_id(1) | get_local_id(2)) == 0;
    if (!(use & (KLI_PRIVATE | KLI_BLOCK)) || ((use & KLI_COPY) && isFirst))
        KLI_NOTE(kli_record, kli_run, site, bounds.y, address - bounds.x, use & KLI_COPY ? (uint)size : 1);
    return true;
#endif
    if (skips || (use & KLI_INSIDE))
        return !skips;
    const ulong room = bounds.y & KLI_SIZE;
    const bool fits = address - bounds.x < (room < size ? 0 : room - size + 1);
    if (fits & (((uint)address & (alignment - 1)) == 0))
        return true;
    kli_fault(KLI_CONTEXT, site, bounds.y, address - bounds.x, min(size, KLI_SIZE),
              fits ? KLI_MISALIGNED : address < 4096 ? KLI_NULL : KLI_OUTSIDE);
    return false;
}

// Whether `rounds` elements from the index `first` on are all valid, and their indices fit an int.
KLI_INLINE bool kli_covers(ulong2 bounds, ulong address, long first, long rounds, long stride, ulong size,
                           uint alignment)
{
    const long count = (rounds - 1) * stride + 1;
    const ulong room = bounds.y & KLI_SIZE, span = count * size;
    return rounds > 0 && first + count <= 0x7fffffff && span <= room &&
           address + first * size - bounds.x <= room - span && ((uint)address & (alignment - 1)) == 0;
}

#define KLI_VERSIONS(test, loop)                                                                                       \
    (test ? ({ enum { kli_proven = 1 }; loop; }) : ({ enum { kli_proven = 0 }; loop; }))

// The elements from the first to the last of an asynchronous copy.
KLI_INLINE ulong kli_span(ulong count, ulong stride)
{
    return min(min(count - 1, 0xffffffffUL) * min(stride, 0xffffffffUL) + 1, KLI_SIZE);
}

#define KLI_CLEAR(space) for (ulong i = 0; i < size && !(use & KLI_BLOCK); ++i) ((space uchar*)sink)[i] = 0;
#define KLI_KEEP(space)

// kli_copy_ records an entry and the bytes of a value. kli_guard_ gives back the pointer or, in its place, the sink.
// No bits are shifted from one word into another, for which LLVM makes an instruction that Oclgrind lacks.
#define KLI_SPACE(name, space, addressOf, prepare)                                                                     \
    KLI_APART void kli_copy_##name(__global ulong* record, ulong head, ulong first, ulong second,                      \
                                   space const void* value, ulong size)                                                \
    {                                                                                                                  \
        const uint count = min(size, (ulong)KLI_LARGEST_VALUE);                                                        \
        for (uint done = 0;; done += 16) {                                                                             \
            kli_put(record, head, first, second);                                                                      \
            if (done >= count)                                                                                         \
                return;                                                                                                \
            head = (ulong)KLI_TAG_BYTES << 48;                                                                         \
            first = second = 0;                                                                                        \
            _Pragma("nounroll") for (uint i = min(count, done + 16); i-- > done;) {                                    \
                if (i - done < 8)                                                                                      \
                    first = first << 8 | ((space const uchar*)value)[i];                                               \
                else                                                                                                   \
                    second = second << 8 | ((space const uchar*)value)[i];                                             \
            }                                                                                                          \
        }                                                                                                              \
    }                                                                                                                  \
    KLI_INLINE space void* kli_guard_##name(KLI_PARAMETERS, uint site, uint use, space void* pointer,                  \
                                            space void* sink, ulong2 bounds, ulong size, uint alignment, int skips)    \
    {                                                                                                                  \
        const ulong address = addressOf(pointer);                                                                      \
        bounds = KLI_FIND(site, use, bounds, address, size);                                                           \
        const ulong offset = address - bounds.x;                                                                       \
        const bool isValid = kli_allows(KLI_CONTEXT, site, use, bounds, address, size, alignment, skips);              \
        if (isValid && !(use & (KLI_QUIET | KLI_PRIVATE)))                                                             \
            kli_watch(kli_record, kli_run, use, bounds.y, offset, size);                                               \
        if (kli_is_chosen(kli_run) && !skips && !((use & KLI_QUIET) && (isValid || (use & KLI_INSIDE))))               \
            kli_copy_##name(kli_record, kli_head(kli_run, site, isValid ? KLI_TAG_MARK : KLI_TAG_LEFT_OUT), bounds.y,  \
                            offset, pointer, isValid && (use & (KLI_READS | KLI_BLOCK)) == KLI_READS ? size : 0);      \
        if (isValid)                                                                                                   \
            return pointer;                                                                                            \
        prepare(space) return sink;                                                                                    \
    }

KLI_SPACE(global, __global, KLI_ADDRESS, KLI_KEEP)
KLI_SPACE(constant, __constant, KLI_CONSTANT_ADDRESS, KLI_KEEP)
KLI_SPACE(local, __local, KLI_ADDRESS, KLI_CLEAR)
KLI_SPACE(private, __private, KLI_ADDRESS, KLI_CLEAR)
#if KLI_HAS_GENERIC
KLI_SPACE(generic, __generic, KLI_ADDRESS, KLI_KEEP)
#endif

#if KLI_HAS_CONSTANT
__constant ulong16 kli_zeros[KLI_SINK_BYTES / 128] = {(ulong16)0};
#endif

// ---- Images. Their bounds are their id and width, and their height and depth. A sampler's are its CLK_ flags.

KLI_INLINE int4 kli_sides(ulong2 image)
{
    return (int4)((int)(image.y & KLI_SIZE), (int)image.x, (int)(image.x >> 32), 1);
}

// `layer` is the dimension that counts the images of an array, or 3.
KLI_INLINE int4 kli_nearest(float4 at, ulong2 image, ulong2 sampler, int layer)
{
    const int4 isLayer = (int4)(0, 1, 2, 3) == layer;
    const float4 scaled = sampler.y & 1 ? at * convert_float4(kli_sides(image)) : at;
    return convert_int4_sat(select(floor(scaled), rint(at), isLayer));
}

KLI_INLINE bool kli_pixel(KLI_PARAMETERS, uint site, uint use, int4 at, ulong2 image, ulong2 sampler, int layer)
{
    const int4 sides = kli_sides(image);
    const int4 inside = clamp(at, (int4)0, sides - 1);
    const ulong addressing = sampler.y & 14;
    if (use & KLI_READS)
        at = select(at, inside, addressing == 2 ? (int4)-1 : (int4)(0, 1, 2, 3) == layer);
    const bool isOutside = (at.x != inside.x) | (at.y != inside.y) | (at.z != inside.z);
    if (!KLI_PROFILES && isOutside && addressing == 0) {
        const ulong place = (uint)at.x | (ulong)(uint)at.y << 32;
        kli_fault(KLI_CONTEXT, site, image.y, place, (uint)at.z, KLI_OUTSIDE);
        kli_mark(kli_record, kli_run, site, KLI_TAG_LEFT_OUT, image.y, ~0UL);
        return false;
    }
    const ulong index = isOutside ? ~0UL : ((ulong)at.z * sides.y + at.y) * sides.x + at.x;
    kli_watch(kli_record, kli_run, use, image.y, index, 1);
    kli_mark(kli_record, kli_run, site, KLI_TAG_MARK, image.y, index);
    return true;
}

// ---- Arithmetic

KLI_INLINE void kli_divides_by_zero(KLI_PARAMETERS, uint site)
{
    kli_fault(KLI_CONTEXT, site, 0, 0, 0, KLI_OUTSIDE);
    kli_mark(kli_record, kli_run, site, KLI_TAG_LEFT_OUT, 0, 0);
}

KLI_INLINE void kli_result(__global ulong* record, ulong4 run, uint site, bool isNewNonFinite)
{
    if (isNewNonFinite) {
        if (kli_is_first(record + KLI_FAULTS, run.x, run.z >> 32))
            record[KLI_FAULTS + 3] = run.y;
        kli_mark(record, run, site, KLI_TAG_MARK, 0, 0);
    }
}

