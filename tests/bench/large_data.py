#!/usr/bin/env python3
"""Times whole runs of kernlathe-cli on 10 and 100 million elements, and the peak memory of all its processes together."""

import subprocess
import tempfile
import time
from pathlib import Path

CLI = Path(__file__).resolve().parents[2] / "build/bin/kernlathe-cli"
KERNEL = "kernel void last(global const uint* a, global uint* out, ulong n) { *out = a[n - 1]; }"
STEP = "[data.out]\ncount = 1\n[[step]]\nkernel = 'last'\nglobal = 1\nargs = { a = 'a', out = 'out', n = 'a.count' }\n"
FORMULA = "formula = 'i % 1000 * 3 + 1'"
CONTENTS = {
    "fill": "fill = 7",
    "random": "random = { seed = 1 }",
    "formula": FORMULA,
    ".npy": "file = 'a.npy'",
    "CSV": "file = 'a.csv'",
    "PNG": "file = 'a.png'",
}


def resident_kib(process: int) -> int:
    """Of the process and its children. A page that several of them share counts once."""
    try:
        lines = Path(f"/proc/{process}/smaps_rollup").read_text().splitlines()
        children = [child for task in Path(f"/proc/{process}/task").iterdir() for child in (task / "children").read_text().split()]
    except OSError:
        return 0
    return sum(int(line.split()[1]) for line in lines if line.startswith("Pss:")) + sum(resident_kib(int(child)) for child in children)


def run(folder: Path, data: str, *options: str) -> str:
    (folder / "p.klathe").write_text(f"format = 1\nprogram.sources = ['k.cl']\n[data.a]\n{data}\n{STEP}")
    start = time.monotonic()
    process = subprocess.Popen([CLI, "run", "p.klathe", *options], cwd=folder, stdout=subprocess.DEVNULL)
    peak = 0
    while process.poll() is None:
        peak = max(peak, resident_kib(process.pid))
        time.sleep(0.02)
    if process.returncode != 0:
        raise SystemExit(f"the run failed with: {data}")
    return f"{time.monotonic() - start:6.2f} s {peak // 1024:5} MiB"


def main() -> None:
    for height in (1_000, 10_000):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            (folder / "k.cl").write_text(KERNEL)
            numbers = f"type = 'uint'\nsize = [10000, {height}]\n"
            pixels = f"pixels = 'rgba8'\nsize = [10000, {height}]\n"
            run(folder, numbers + FORMULA, "--out", "a=a.npy")
            run(folder, numbers + FORMULA, "--out", "a=a.csv")
            run(folder, pixels + "formula = 'i & 255'", "--out", "a=a.png")
            for kind, contents in CONTENTS.items():
                print(f"{height // 100:4} million, {kind:8}", run(folder, (pixels if kind == "PNG" else numbers) + contents), flush=True)


if __name__ == "__main__":
    main()
