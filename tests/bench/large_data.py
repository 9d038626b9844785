#!/usr/bin/env python3
"""Times whole runs of kernlathe-cli on 10 and 100 million elements, and the peak memory of all its processes together."""

import tempfile
from pathlib import Path

from processes import CLI, watch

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


def run(folder: Path, data: str, *options: str) -> str:
    (folder / "p.klathe").write_text(f"format = 1\nprogram.sources = ['k.cl']\n[data.a]\n{data}\n{STEP}")
    seconds, samples = watch([str(CLI), "run", "p.klathe", *options], folder)
    return f"{seconds:6.2f} s {max(samples):5} MiB"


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
