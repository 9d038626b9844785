"""On a simulated GPU, large arrays are copied while the run is under way."""

import os

import pytest
from support import start_python

PRELUDE = """
source = "kernel void k(global const uint* a, global uint* b) { b[get_global_id(0)] = 3 * a[get_global_id(0)]; }"
triple = kernlathe.Kernel(source, timeout=10)
first = np.arange(6_000_017, dtype=np.uint32)
a = first.copy()
"""


@pytest.fixture
def printed_by(monkeypatch):
    def run(script, faults=""):
        monkeypatch.setenv("OPENCL_LAYERS", os.environ["KERNLATHE_FAULTY_LAYER"])
        monkeypatch.setenv("OCL_ICD_VENDORS", "libpocl.so.2")
        monkeypatch.setenv("FAULTS", "platform=Acme;gpu=1;" + faults)
        return start_python(PRELUDE + script).communicate()[0].split()

    return run


def test_every_kind_of_target_gets_the_result_of_the_new_contents(printed_by):
    script = """
kept = np.empty_like(a)
for _ in range(3):
    for target in ({}, {"b": kernlathe.output(kept)}, {"b": kernlathe.output(kept[::-1])}, {"b": kernlathe.output(a)}):
        a += 1
        wanted = 3 * a
        result = triple.run(a=a, **target)
        print((result["b"] == wanted).all() and result.report["streamed_pieces"] > 1)
wanted = 3 * a[::-1]
triple.run(a=a[::-1], b=kernlathe.output(a))
print((a == wanted).all())
"""
    assert printed_by(script) == ["True"] * 13


def test_a_run_that_is_tried_again_gives_the_whole_result(printed_by):
    script = """
kept = np.empty_like(a)
for _ in range(6):
    a += 1
    result = triple.run(a=a, b=kernlathe.output(kept))
    print((kept == 3 * a).all())
print(result.workarounds[0]["id"])
"""
    assert printed_by(script, "hang_launch=17") == ["True"] * 6 + ["recycle-context"]


@pytest.mark.parametrize("view", ["a", "a[::-1]"])
def test_a_failure_half_way_changes_no_output_that_is_also_an_input(printed_by, view):
    script = f"""
# With small pins, the first pieces come back before the last is launched.
triple = kernlathe.Kernel(source, timeout=10, workarounds={{"recycle-context": "off", "pin-limit": "on"}})
try:
    for _ in range(6):
        a[:] = first
        triple.run(a={view}, b=kernlathe.output(a))
except kernlathe.Error as error:
    print(error.status, (a == first).all())
"""
    assert printed_by(script, "hang_launch=17") == ["timed-out", "True"]
