"""The tasks beside run, and hosts."""

import os
import subprocess
from pathlib import Path

import kernlathe
import numpy as np
import pytest
from kernlathe import Kernel, Project
from support import CLI, ROOT, TWICE, assert_same, floats, picture, refusal

NEXT = """kernel void next(global const float* a, global float* b) {
    int i = get_global_id(0);
    float sum = a[i] + a[i + 1];
    b[i] = sqrt(5 - sum);
}"""


def test_version_and_devices_are_those_of_the_command_line():
    assert subprocess.check_output([CLI, "--version"], text=True).split()[-1] == kernlathe.__version__
    listed = kernlathe.devices()
    assert len(listed) == 3
    assert Kernel(TWICE, device=2).device == listed[2]["name"]
    with refusal("no such thing"):
        Kernel(TWICE, device="no such thing")


def test_check_lists_faults():
    report = Kernel(NEXT).check(a=floats(8))
    assert report["status"] == "mismatch"
    assert {(fault["line"], fault["data"]) for fault in report["faults"]} == {(3, "a")}
    clean = Kernel(TWICE).check(x=floats(8), full=True)
    assert (clean["status"], clean["faults"], clean["complete"]) == ("ok", [], True)


def test_trace_finds_a_work_item():
    kernel = Kernel(NEXT)
    given = {"a": floats(8), "global_size": 7}
    assert [event["values"] for event in kernel.trace(item=2, **given)["events"]][1:3] == [{"i": 2}, {"sum": 5}]
    assert kernel.trace(first_nan=True, **given)["work_item"] == [3]
    with refusal("exactly one"):
        kernel.trace(**given)


def test_the_element_of_a_trace_is_indexed_as_in_numpy():
    sepia = Kernel(ROOT / "tests/cases/natural.cl", "sepia")
    for index in ((2, 5), (2, 5, 1), np.array([2, 5, 0])):
        assert sepia.trace(element=("dst", index), src=picture(4, 6))["work_item"] == [5, 2]
    for index, words in (((5, 2), "not an index"), (2, "more than one element")):
        with refusal(words, "(4, 6, 3)"):
            sepia.trace(element=("dst", index), src=picture(4, 6))


def test_bench_and_profile():
    twice = Kernel(TWICE)
    assert twice.bench(x=floats(1000), runs=3, quick=True)["runs"] == 3
    profile = twice.profile(x=floats(1000))
    assert [kernel["name"] for kernel in profile["kernels"]] == ["twice"]
    assert profile["lines"][0]["executions"] == 1000
    with refusal("runs takes"):
        twice.bench(x=floats(4), runs=0)


def test_later_runs_use_the_winner_of_a_search():
    kernel = Kernel("""kernel void slow(global float* x, float by) {
        for (volatile int i = 0; i < WASTE; ++i) {}
        x[get_global_id(0)] *= by; }""", defines={"WASTE": [20000, 0]})
    given = {"x": floats(256), "local_size": 16}
    assert kernel.tune(by=2.0, budget=200, rewrites=False, **given)["winner"]["params"] == {"WASTE": 0}
    result = kernel.run(by=3.0, **given)
    assert result.report["tuned"]["params"] == {"WASTE": 0}
    assert_same(result["x"], 3 * floats(256))
    kernel.tune(by=2.0, forget=True, **given)
    assert kernel.run(by=3.0, **given).report["tuned"] is None


def test_compare_reports_a_difference():
    kernel = Kernel("kernel void units(global int* x) { x[0] = get_local_size(0) + __OPENCL_VERSION__; }")
    given = {"x": np.zeros(1, np.int32), "local_size": 1, "devices": ["portable", "oclgrind"]}
    assert kernel.compare(**given)["status"] == "mismatch"
    assert kernel.compare(atol=1000, **given)["status"] == "ok"
    assert Project(ROOT / "kernels/life/life.klathe").compare(devices=["portable", "rusticl"])["status"] == "ok"


def test_a_host_keeps_its_name_and_gives_the_same():
    hosts = Path(os.environ["XDG_CONFIG_HOME"], "kernlathe/hosts.toml")
    hosts.parent.mkdir(parents=True, exist_ok=True)
    hosts.write_text(f"host.lab = {{ launcher = ['env'], worker = '{CLI.with_name('kernlathe-worker')}' }}\n"
                     "host.dead.launcher = ['false']")
    result = Kernel(TWICE, host="lab").run(x=floats(100))
    assert_same(result["x"], 2 * floats(100))
    assert (result.report["host"], result.report["bytes_received"]) == ("lab", 400)
    assert {device["host"] for device in kernlathe.devices(["local", "lab"])} == {"local", "lab"}
    compared = Kernel(TWICE, host=["local", "lab"]).compare(x=floats(4), devices=["portable"])
    assert [device["host"] for device in compared["devices"]] == ["local", "lab"]
    with refusal("'dead'", status="device-error"):
        Kernel(TWICE, host="dead")


def test_a_workaround_is_reported():
    result = Kernel(TWICE, workarounds={"host-clock": "on"}).run(x=floats(4))
    assert [each["id"] for each in result.workarounds] == ["host-clock"]


@pytest.mark.parametrize("kind", [Kernel, Project, kernlathe.Result, kernlathe.Error])
def test_all_that_is_public_has_a_docstring(kind):
    members = [getattr(kind, name) for name in dir(kind) if not name.startswith("_")]
    own = [each for each in members if getattr(each, "__module__", "").startswith("kernlathe")]
    assert [each for each in (kind, *own) if not each.__doc__] == []
