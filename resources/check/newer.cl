// The built-ins of OpenCL C 2.0 and 3.0 that Oclgrind 21.10 lacks, made of those that it has. They are macros, so that
// its reports name the user's line. A check puts this text before the user's.
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#define KERNLATHE_ANY __attribute__((overloadable))

// Atomics. Oclgrind finds a built-in by the start of its symbol, and reads its signedness from the last letter. It
// follows uninitialised values through atomic_*, but only for 32 bits.
#define KERNLATHE_ATOMIC(op, symbol, space, A, T, sign) \
    T KERNLATHE_ANY kernlathe_##op(volatile space A*, T) __asm__(symbol "_" #space #T #sign);
#define KERNLATHE_EXCHANGES(xchg_symbol, cmpxchg_symbol, space, A, T, sign) \
    KERNLATHE_ATOMIC(xchg, xchg_symbol, space, A, T, sign) \
    T KERNLATHE_ANY kernlathe_cmpxchg(volatile space A*, T, T) __asm__(cmpxchg_symbol "_" #space #T #sign); \
    volatile space T* KERNLATHE_ANY kernlathe_plain(volatile space A* p) { return (volatile space T*)p; }
#define KERNLATHE_ATOMICS(space, T, sign, stem, three, two, four, seven) \
    KERNLATHE_ATOMIC(add, "_Z" #three stem "add", space, atomic_##T, T, sign) \
    KERNLATHE_ATOMIC(sub, "_Z" #three stem "sub", space, atomic_##T, T, sign) \
    KERNLATHE_ATOMIC(and, "_Z" #three stem "and", space, atomic_##T, T, sign) \
    KERNLATHE_ATOMIC(xor, "_Z" #three stem "xor", space, atomic_##T, T, sign) \
    KERNLATHE_ATOMIC(min, "_Z" #three stem "min", space, atomic_##T, T, sign) \
    KERNLATHE_ATOMIC(max, "_Z" #three stem "max", space, atomic_##T, T, sign) \
    KERNLATHE_ATOMIC(or, "_Z" #two stem "or", space, atomic_##T, T, sign) \
    KERNLATHE_EXCHANGES("_Z" #four stem "xchg", "_Z" #seven stem "cmpxchg", space, atomic_##T, T, sign)
#define KERNLATHE_ATOMICS_IN(space) \
    KERNLATHE_ATOMICS(space, int, i, "atomic_", 10, 9, 11, 14) \
    KERNLATHE_ATOMICS(space, uint, j, "atomic_", 10, 9, 11, 14) \
    KERNLATHE_ATOMICS(space, long, l, "atom_", 8, 7, 9, 12) \
    KERNLATHE_ATOMICS(space, ulong, m, "atom_", 8, 7, 9, 12) \
    KERNLATHE_EXCHANGES("_Z11atomic_xchg", "_Z14atomic_cmpxchg", space, atomic_float, float, f) \
    KERNLATHE_EXCHANGES("_Z9atom_xchg", "_Z12atom_cmpxchg", space, atomic_double, double, d)
KERNLATHE_ATOMICS_IN(global)
KERNLATHE_ATOMICS_IN(local)

#ifdef KERNLATHE_PLAIN_EXCHANGES
#define KERNLATHE_XCHG(p, v) atomic_xchg(kernlathe_plain(p), v)
#else
#define KERNLATHE_XCHG(p, v) kernlathe_xchg(p, v)
#endif
#define atomic_init(p, v) ((void)(*kernlathe_plain(p) = (v)))
// An exchange that fails counts as a read, so the value to compare with is an unlikely one.
#define atomic_load(p) kernlathe_cmpxchg(p, 0x5ca1ab1e, 0x5ca1ab1e)
#define atomic_store(p, v) ((void)KERNLATHE_XCHG(p, v))
#define atomic_exchange(p, v) KERNLATHE_XCHG(p, v)
#define atomic_fetch_add(p, v) kernlathe_add(p, v)
#define atomic_fetch_sub(p, v) kernlathe_sub(p, v)
#define atomic_fetch_and(p, v) kernlathe_and(p, v)
#define atomic_fetch_xor(p, v) kernlathe_xor(p, v)
#define atomic_fetch_min(p, v) kernlathe_min(p, v)
#define atomic_fetch_max(p, v) kernlathe_max(p, v)
#define atomic_fetch_or(p, v) kernlathe_or(p, v)
#define atomic_flag_test_and_set(p) (KERNLATHE_XCHG(p, 1) != 0)
#define atomic_flag_clear(p) atomic_store(p, 0)
#define atomic_compare_exchange_strong(p, expected, desired) ({ \
    __typeof__(&*(expected)) kernlathe_at = (expected); \
    __typeof__(atomic_load(p)) kernlathe_wanted = *kernlathe_at, \
                               kernlathe_seen = kernlathe_cmpxchg(p, kernlathe_wanted, desired); \
    bool kernlathe_same = kernlathe_bits(kernlathe_seen) == kernlathe_bits(kernlathe_wanted); \
    if (!kernlathe_same) \
        *kernlathe_at = kernlathe_seen; \
    kernlathe_same; })
#define atomic_compare_exchange_weak(p, expected, desired) atomic_compare_exchange_strong(p, expected, desired)

#define atomic_load_explicit(p, ...) atomic_load(p)
#define atomic_store_explicit(p, v, ...) atomic_store(p, v)
#define atomic_exchange_explicit(p, v, ...) atomic_exchange(p, v)
#define atomic_fetch_add_explicit(p, v, ...) atomic_fetch_add(p, v)
#define atomic_fetch_sub_explicit(p, v, ...) atomic_fetch_sub(p, v)
#define atomic_fetch_and_explicit(p, v, ...) atomic_fetch_and(p, v)
#define atomic_fetch_xor_explicit(p, v, ...) atomic_fetch_xor(p, v)
#define atomic_fetch_min_explicit(p, v, ...) atomic_fetch_min(p, v)
#define atomic_fetch_max_explicit(p, v, ...) atomic_fetch_max(p, v)
#define atomic_fetch_or_explicit(p, v, ...) atomic_fetch_or(p, v)
#define atomic_flag_test_and_set_explicit(p, ...) atomic_flag_test_and_set(p)
#define atomic_flag_clear_explicit(p, ...) atomic_flag_clear(p)
#define atomic_compare_exchange_strong_explicit(p, e, d, ...) atomic_compare_exchange_strong(p, e, d)
#define atomic_compare_exchange_weak_explicit(p, e, d, ...) atomic_compare_exchange_strong(p, e, d)
#define atomic_work_item_fence(...) ((void)0)

// Work-group functions. One work-group runs at a time, and between two barriers its work-items run in order, so one
// running total serves all. atom_* hides that total from the searches for races and uninitialised values, and barriers
// without a fence hide none of the user's races.
global atomic_ulong kernlathe_total = 0;
void kernlathe_wait(uint flags) __asm__("_Z7barrier_");
#define KERNLATHE_VALUES(T, U, least, most) \
    ulong KERNLATHE_ANY kernlathe_bits(T value) { return as_##U(value); } \
    T KERNLATHE_ANY kernlathe_from(ulong bits, T like) { return as_##T((U)bits); } \
    T KERNLATHE_ANY kernlathe_least(T like) { return least; } \
    T KERNLATHE_ANY kernlathe_most(T like) { return most; }
KERNLATHE_VALUES(int, uint, INT_MIN, INT_MAX)
KERNLATHE_VALUES(uint, uint, 0, UINT_MAX)
KERNLATHE_VALUES(long, ulong, LONG_MIN, LONG_MAX)
KERNLATHE_VALUES(ulong, ulong, 0, ULONG_MAX)
KERNLATHE_VALUES(float, uint, -INFINITY, INFINITY)
KERNLATHE_VALUES(double, ulong, -INFINITY, INFINITY)
bool KERNLATHE_ANY kernlathe_is(size_t x, size_t y, size_t z)
{
    return x == get_local_id(0) && y == get_local_id(1) && z == get_local_id(2);
}
bool KERNLATHE_ANY kernlathe_is(size_t x, size_t y) { return kernlathe_is(x, y, 0); }
bool KERNLATHE_ANY kernlathe_is(size_t x) { return kernlathe_is(x, 0, 0); }

#define KERNLATHE_TOTAL kernlathe_from(kernlathe_or(&kernlathe_total, 0), kernlathe_own)
#define KERNLATHE_GROUP(x, start, combined, answer) ({ \
    __typeof__(kernlathe_least(x)) kernlathe_own = (x), kernlathe_before, kernlathe_after; \
    kernlathe_wait(0); \
    kernlathe_before = kernlathe_is(0) ? start : KERNLATHE_TOTAL; \
    kernlathe_after = combined; \
    kernlathe_xchg(&kernlathe_total, kernlathe_bits(kernlathe_after)); \
    kernlathe_wait(0); \
    answer; })
#define KERNLATHE_ADD(x, answer) KERNLATHE_GROUP(x, 0, kernlathe_before + kernlathe_own, answer)
#define KERNLATHE_MIN(x, answer) \
    KERNLATHE_GROUP(x, kernlathe_most(kernlathe_own), min(kernlathe_before, kernlathe_own), answer)
#define KERNLATHE_MAX(x, answer) \
    KERNLATHE_GROUP(x, kernlathe_least(kernlathe_own), max(kernlathe_before, kernlathe_own), answer)
#define work_group_reduce_add(x) KERNLATHE_ADD(x, KERNLATHE_TOTAL)
#define work_group_reduce_min(x) KERNLATHE_MIN(x, KERNLATHE_TOTAL)
#define work_group_reduce_max(x) KERNLATHE_MAX(x, KERNLATHE_TOTAL)
#define work_group_scan_inclusive_add(x) KERNLATHE_ADD(x, kernlathe_after)
#define work_group_scan_inclusive_min(x) KERNLATHE_MIN(x, kernlathe_after)
#define work_group_scan_inclusive_max(x) KERNLATHE_MAX(x, kernlathe_after)
#define work_group_scan_exclusive_add(x) KERNLATHE_ADD(x, kernlathe_before)
#define work_group_scan_exclusive_min(x) KERNLATHE_MIN(x, kernlathe_before)
#define work_group_scan_exclusive_max(x) KERNLATHE_MAX(x, kernlathe_before)
#define work_group_all(x) work_group_reduce_min((int)(x) != 0)
#define work_group_any(x) work_group_reduce_max((int)(x) != 0)
#define work_group_broadcast(x, ...) \
    KERNLATHE_GROUP(x, 0, kernlathe_is(__VA_ARGS__) ? kernlathe_own : kernlathe_before, KERNLATHE_TOTAL)

#define ctz(x) ({ \
    __typeof__(clz(x)) kernlathe_word = (x); \
    popcount((__typeof__(kernlathe_word))(~kernlathe_word & (kernlathe_word - (__typeof__(kernlathe_word))1))); })
