"""How arrays and values reach a kernel, and come back."""

import numpy as np
import pytest
from kernlathe import Kernel, inplace, output
from support import LINE, ROOT, TWICE, assert_same, floats, picture, refusal, sepia_of

RECORDS = """
    typedef struct { short a; double b; } Inner;
    typedef struct { uchar tag; float3 at; Inner inner[2]; union { int i; float f; }; int2 pairs[3]; } Record;
    kernel void advance(global Record* records, Record by) {
        global Record* r = records + get_global_id(0);
        r->at += by.at; r->inner[1].b += by.inner[1].b; r->i += r->tag; r->pairs[2].y = sizeof(Record);
    }"""


def copier(type_name):
    return Kernel(f"kernel void copy(global const {type_name}* a, global {type_name}* b)"
                  "{ b[get_global_id(0)] = a[get_global_id(0)]; }")


@pytest.mark.parametrize("view", [
    lambda a: a, lambda a: a.T, lambda a: a[::-1, 1::2], lambda a: a[..., :3], lambda a: a[2, 1, 1, ...],
    lambda a: np.asfortranarray(a), lambda a: a.reshape(2, 3, 2, 5, 2),
])
def test_any_strides_and_rank_work_and_only_inplace_changes_the_array(view):
    twice = Kernel(TWICE)
    whole = floats(6, 5, 4)
    x = view(whole)
    before = x.copy()
    assert_same(twice.run(x=x)["x"], np.asarray(before + before))
    assert_same(x, before)
    assert twice.run(x=inplace(x))["x"] is x
    assert_same(x, np.asarray(before + before))
    assert whole.sum() == floats(6, 5, 4).sum() + (before.sum() if np.shares_memory(x, whole) else 0)


def test_results_are_independent_of_later_runs():
    twice = Kernel(TWICE)
    x = floats(100)
    first = twice.run(x=x)["x"]
    x += 1
    second = twice.run(x=x)["x"]
    assert_same(first, 2 * floats(100))
    assert_same(second, 2 * floats(100) + 2)
    assert_same(twice.run(x=np.broadcast_to(np.float32(3), (100,)))["x"], np.full(100, 6, np.float32))


@pytest.mark.parametrize("dtype", ["float64", "int32", "uint8", "float16", ">f4", "bool", "complex64", "object", "<U1",
                                   "datetime64[s]"])
def test_a_wrong_dtype_names_both_types(dtype):
    with refusal("'x'", "float (float32)", f"the dtype {dtype}"):
        Kernel(TWICE).run(x=np.zeros(4, dtype))


@pytest.mark.parametrize(("name", "given"), [
    ("ulong", np.array([2**64 - 1, 0], np.uint64)), ("char", np.array([-128, 127], np.int8)),
    ("double", np.array([np.nan, -0.0, 1e308])), ("float4", floats(5, 4)), ("float4", floats(20)),
    ("float4", floats(2, 5, 4)), ("float3", floats(7, 3)), ("float2", np.array([1 + 2j, 3j], np.complex64)),
])
def test_an_output_is_like_its_input(name, given):
    assert_same(copier(name).run(a=given)["b"], given)


def test_vectors_of_three_may_be_padded_and_ambiguous_shapes_are_refused():
    assert_same(copier("float3").run(a=floats(7, 4))["b"][:, :3], floats(7, 4)[:, :3])
    for name, shape in (("float3", (12,)), ("float4", (4, 3)), ("float4", (6,))):
        with refusal(f"a {name} has", str(shape).replace(",)", ")")):
            copier(name).run(a=floats(*shape))
    with refusal("empty"):
        copier("float4").run(a=floats(0, 4))


def test_structs_are_dicts_or_structured_arrays():
    apply = Kernel(LINE, "apply")
    wanted = 10 * floats(4) + np.float32(0.5)
    assert_same(apply.run(x=floats(4), line={"slope": 10, "offset": np.float32(0.5)})["x"], wanted)
    line = np.array([(1, 10, 0.5)], apply.dtype("Line"))
    assert apply.dtype("Line") == np.dtype([("on", "i1"), ("slope", "f4"), ("offset", "f4")], align=True)
    for given in (line, line[0]):
        assert_same(apply.run(x=floats(4), line=given)["x"], wanted)
    packed = np.dtype([("on", "i1"), ("slope", "f4"), ("offset", "f4")])
    swapped = np.dtype([("on", "i1"), ("offset", "f4"), ("slope", "f4")], align=True)
    for dtype in (packed, swapped):
        with refusal("'line'", "Line (char on at 0, float slope at 4", str(dtype)):
            apply.run(x=floats(4), line=np.zeros(1, dtype))
    with refusal("slope"):
        apply.run(x=floats(4), line={"slop": 1})
    with refusal("unknown type 'Lien'", "Line"):
        apply.dtype("Lien")


def test_a_dtype_has_the_layout_of_the_device():
    advance = Kernel(RECORDS)
    records = np.zeros(3, advance.dtype("Record"))
    records["tag"] = [1, 2, 3]
    records["at"] = floats(3, 3)
    found = advance.run(records=records, by={"at": [1, 2, 3], "inner": [{}, {"b": 0.1}]})["records"]
    assert_same(found["at"], floats(3, 3) + np.float32([1, 2, 3]))
    assert found["inner"]["b"].tolist() == [[0, 0.1]] * 3
    assert found["i"].tolist() == [1, 2, 3]
    assert found["pairs"][0, 2, 1] == records.itemsize


def test_values_must_fit_and_be_given():
    put = Kernel("kernel void put(global ulong* out, uchar small, ulong large, float2 pair)"
                 "{ out[0] = small; out[1] = large; out[2] = pair.y; }")
    out = np.zeros(3, np.uint64)
    given = {"global_size": 1, "out": output(out), "small": np.int64(255), "large": 2**64 - 1, "pair": (1, 7)}
    put.run(**given)
    assert out.tolist() == [255, 2**64 - 1, 7]
    for wrong, words in (({"small": 256}, "does not fit"), ({"small": 0.5}, "does not fit"), ({"large": 2**64}, "64 bits"),
                         ({"pair": np.zeros(2)}, "float64"), ({"small": 1j}, "complex"), ({"smal": 1}, "'small'"),
                         ({"out": 3}, "Give it an array")):
        with refusal(words):
            put.run(**given | wrong)
    with refusal("'small' (uchar) cannot be inferred", "'large'"):
        put.run(out=out, pair=1)


def test_local_null_constant_and_reserved_names():
    reverse = Kernel("""typedef struct { int by; } Settings;
        kernel void reverse(constant Settings* settings, global int* out, global const int* in, global int* none, local int* room) {
            room[get_local_id(0)] = in[get_global_id(0)];
            barrier(CLK_LOCAL_MEM_FENCE);
            out[get_global_id(0)] = room[3 - get_local_id(0)] * settings->by + !none;
        }""")
    wanted = [31, 21, 11, 1, 71, 61, 51, 41]
    for numbers in (np.arange(8, dtype=np.int32), list(range(8))):
        result = reverse.run(settings={"by": 10}, in_=numbers, none=None, room=4, local_size=4)
        assert result["out"].tolist() == wanted


def test_sizes_follow_the_input_and_an_output_starts_as_zeros():
    count = Kernel("kernel void count(global uint* bins, global const uchar* src) { atomic_inc(bins + src[get_global_id(0)]); }")
    src = picture(20, 30)
    bins = np.full(256, 99, np.uint32)
    count.run(bins=output(bins), src=src)
    assert bins.tolist() == np.bincount(src.ravel(), minlength=256).tolist()


def test_a_picture_gives_width_and_height():
    src = picture(9, 13)
    result = Kernel(ROOT / "tests/cases/natural.cl", "sepia").run(src=src)
    np.testing.assert_allclose(result["dst"], sepia_of(src), atol=1)
    assert 'width = "src.width"' in result.inferred


def test_what_may_or_may_not_be_a_picture_needs_a_range():
    last = Kernel("kernel void last(global float* x) { x[3 * get_global_id(0) + 2] = 0; }")
    with refusal("global_size"):
        last.run(x=floats(2, 5, 3))
    assert_same(last.run(x=floats(2, 5, 3), global_size=10)["x"], floats(2, 5, 3) * np.float32([1, 1, 0]))


def test_images():
    flip = Kernel("""kernel void flip(read_only image2d_t src, write_only image2d_t dst, sampler_t how, int width) {
        int2 at = (int2)(get_global_id(0), get_global_id(1));
        write_imagef(dst, at, read_imagef(src, how, (int2)(width - 1 - at.x, at.y))); }""")
    for src in (picture(4, 6, 4), floats(4, 6)):
        assert_same(flip.run(src=src)["dst"], src[:, ::-1])


def test_arrays_that_cannot_take_a_result_are_refused():
    copy = copier("float")
    x = floats(8)
    with refusal("overlap"):
        copy.run(a=inplace(x[:4]), b=output(x[3:7]))
    with refusal("mask"):
        copy.run(a=np.ma.masked_less(x, 2))
    x.flags.writeable = False
    with refusal("read-only"):
        copy.run(a=x, b=output(x))
