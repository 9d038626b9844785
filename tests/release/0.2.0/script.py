"""Uses all that the Python module of release 0.2.0 offers, but the window. It runs in a copy of its folder."""

from pathlib import Path

import kernlathe
import numpy as np

assert any("Portable" in device["platform"] for device in kernlathe.devices())
add = kernlathe.Kernel(
    Path("cases/add.cl"),
    "add",
    defines={"FACTOR": [10]},
    include=["cases"],
    options="-w",
    standard="CL1.2",
    device="portable",
    host="local",
    timeout=100,
    workarounds={"host-clock": "on"},
)
assert (add.name, add.parameters) == ("add", ["src", "dst", "amount", "unused"])
assert add.dtype("int2").shape == (2,)

numbers = np.arange(4, dtype=np.int32)
given = {"src": numbers, "amount": 1, "unused": None}
result = add.run(global_size=4, local_size=2, **given)
assert isinstance(result, kernlathe.Result)
assert result["dst"].tolist() == [10, 11, 12, 13]
assert result.timings["kernel_ms"] >= 0
assert (result.printed, result.report["launches"]) == ("", 1)
assert result.workarounds
assert result.inferred
for mark in (kernlathe.inplace, kernlathe.output):
    kept = np.zeros_like(numbers)
    add.run(dst=mark(kept), **given)
    assert kept.tolist() == [10, 11, 12, 13]

assert add.check(full=True, **given)["faults"] == []
assert add.trace(item=2, launch=0, **given)["work_item"][0] == 2
assert add.trace(element=("dst", 3), **given)["work_item"][0] == 3
assert add.trace(first_nan=True, **given)["events"] == []
assert add.bench(runs=2, quick=True, **given)["runs"] == 2
assert add.profile(**given)["kernels"][0]["name"] == "add"
assert "gain" in add.tune(budget=1, rewrites=False, restart=True, **given)
assert add.tune(forget=True, **given)["status"] == "ok"
assert add.compare(devices=["portable", "oclgrind"], atol=0, rtol=0, ulp=0, **given)["status"] == "ok"
assert kernlathe.Project(add.save("saved", **given), device="portable").run()["dst"].tolist() == [10, 11, 12, 13]

logic = kernlathe.Project("cases/logic.klathe", device="portable")
sums = logic.run(data={"src": numbers}, params={"amount": 1}, outputs=["sums"], frames=2)["sums"]
assert sums.tolist() == [8, 8, 2, 3, 102, 103]

assert issubclass(kernlathe.KernelWarning, Warning)
try:
    add.run(src=numbers.astype(np.float32), amount=1, unused=None)
except kernlathe.Error as error:
    status = error.status
assert status == "bad-input"
