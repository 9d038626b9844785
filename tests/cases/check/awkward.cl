// Valid code that is hard to instrument.
#define FOR(i, n) _Pragma("unroll") for (int i = 0; i < (n); ++i)
#define SWAP(a, b) { int t = a; a = b; b = t; }
#define PUT(...) out[16 * id + n++] = (__VA_ARGS__)
#define FUNCTION(name, body) int name(int x) { body }

typedef struct __attribute__((packed)) { uchar tag; int value; short rest[2]; } Packed;
typedef struct { int count; int items[1]; } List;
typedef struct { global const int* data; float4 at; struct { int x, y; } inner; int cells[2][3]; } State;
typedef uint4 __attribute__((aligned(4))) Loose;
enum Mode { Off, On = 3 };

constant int primes[] = {2, 3, 5, 7};
constant float scale = 0.5f;

int later(global const int*, int);
int none(void) { return 4; }
FUNCTION(doubled, if (x > 3) return x + x; else return x;)
void exchange(global const int** a, global const int** b) { global const int* t = *a; *a = *b; *b = t; }
local int* middle(local int* p, int n) { return n ? p + n / 2 : p; }
State advanced(State s, const State* other) { s.inner.x += other->inner.y; s.at.yz += 1.0f; return s; }
int __attribute__((overloadable)) both(int x) { return x + 1; }
int __attribute__((overloadable)) both(float x) { return (int)x + 2; }
int lastOf(int (*rows)[3], int row) { return rows[row][2]; }

kernel void inner(global int* to, int value) { to[0] = value + get_local_id(0); }

kernel void neverLaunched(global int* out)
{
#pragma unroll
    for (int i = 0; i < 4; ++i)
        out[i] = none();
}

kernel void awkward(global const int* restrict in, constant float* table, global const uchar* bytes, global int* out,
                    local int* scratch, global int* unused)
{
    const int id = get_global_id(0), lane = get_local_id(0), count = 4;
    local int tile[2][8], total;
    int n = 0, own[count];
    __attribute__((aligned(16))) int aligned[4] = {1, 2, 3, id};
    FOR(i, count) own[i] = in[i + id];
    SWAP(own[id & 3], own[0])
    PUT(own[1] + aligned[id % 4] + own[0] + later(in, id) + doubled(none()) + both(id) + both(1.5f));

    global const Packed* packed = (global const Packed*)bytes + id % 8;
    PUT(packed->value + packed->rest[id & 1]);
    PUT(((global const List*)in)->items[id] + ((global const Loose*)(in + 1))->w);

    State s = {in + 3, (float4)(table[id & 7]), {1, 2}, {{0}}}, t = s;
    t.cells[id & 1][2] = 9;
    s = t = advanced(t, &s);
    PUT(s.data[id] + s.inner.x + (int)(s.at.z * scale) + lastOf(s.cells, 1) + (&s)->cells[0][id % 3]);

    global const int *first = in, *second = in + 32, *before = in - 8;
    exchange(&first, &second);
    PUT(*first++ + id[second] + before[8 + id] + (unused ? *unused : 0) + *(global const int*)(size_t)(in + id));

    if (lane == 0)
        total = 0;
    tile[id & 1][lane] = tile[~id & 1][lane] = *middle(scratch + lane, 0) = primes[id & 3];
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(&total, scratch[7 - lane]);
    barrier(CLK_LOCAL_MEM_FENCE);
    PUT(total + tile[1][(lane + 1) % 8]);
    barrier(CLK_LOCAL_MEM_FENCE);
    event_t copied = async_work_group_strided_copy(scratch, in, 8, 2, 0);
    wait_group_events(1, &copied);
    PUT(scratch[lane]);

    int3 three = vload3(id, in);
    three.zx = three.xy / (int2)(in[0], in[1]);
    three[id % 3] %= 5;
    vstore3(three, 0, out + 16 * id + n);
    n += 3;
    float whole, part = fract(table[id % 8] + 0.25f, &whole) + vload_half(0, (global const half*)bytes);
    PUT((int)(whole + part * 8) + as_int(as_float(in[id])) / max(INT_MIN + id, 1) + (FLT_MAX > INFINITY * 1.0f));

    enum Mode mode = id & 1 ? On : Off;
    switch (mode) {
    case count - 1: n++;
    default: break;
    }
    int rounds = 0;
again:
    do
        if (++rounds % 2)
            continue;
    while (rounds < 3);
    for (global const int* p = in; p != in + 2; p++)
        rounds += *p + "text"[rounds & 3] + sizeof(none());
    if (rounds < 0)
        goto again;
    char small = id + 1;
    PUT(rounds + (char)in[id] / small);
    inner(out + 16 * id + 15, id);
}

int later(global const int* p, int i) { return p[i]; }
