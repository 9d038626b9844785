#!/usr/bin/env python3
"""Sepia by whole processes: a small picture beside a PyOpenCL script, memory by size, and a batch of 1,000 pictures."""

import argparse
import importlib.util
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image
from processes import CLI, watch

KERNELS = Path(__file__).resolve().parents[2] / "kernels"
PROJECT = str(KERNELS / "sepia/sepia.klathe")
SCRIPT = """
import sys, numpy as np, pyopencl as cl
from PIL import Image
picture = np.asarray(Image.open(sys.argv[2]))
context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
program = cl.Program(context, open(sys.argv[1]).read()).build()
src = cl.Buffer(context, cl.mem_flags.READ_ONLY | cl.mem_flags.COPY_HOST_PTR, hostbuf=picture)
dst = cl.Buffer(context, cl.mem_flags.WRITE_ONLY, picture.nbytes)
program.sepia(queue, (picture.size // 3,), None, src, dst, np.ones(8, np.float32).tobytes())
result = np.empty_like(picture)
cl.enqueue_copy(queue, result, dst)
Image.fromarray(result).save(sys.argv[3])
"""


def small_picture(cli: str, device: str, folder: Path) -> None:
    Image.open(KERNELS / "samples/hills.png").resize((320, 200)).save(folder / "small.png")
    commands = {
        "kernlathe-cli": [cli, "run", PROJECT, "--in", "src=small.png", "--out", "dst=a.png", "--device", device],
        "PyOpenCL": [sys.executable, "-c", SCRIPT, str(KERNELS / "sepia/sepia.cl"), "small.png", "b.png"],
    }
    times: dict[str, list[float]] = {name: [] for name in commands}
    for _ in range(17):
        for name, command in commands.items():
            start = time.perf_counter()
            subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL, env={**os.environ, "PYOPENCL_CTX": device}, check=True)
            times[name].append((time.perf_counter() - start) * 1000)
    if not np.array_equal(Image.open(folder / "a.png"), Image.open(folder / "b.png")):
        raise SystemExit("the two results differ.")
    for name, all_ms in times.items():
        print(f"320x200, {name}: {statistics.median(all_ms[2:]):.0f} ms ({min(all_ms[2:]):.0f} to {max(all_ms[2:]):.0f})", flush=True)


def memory_by_size(cli: str, device: str, folder: Path) -> None:
    for height in (1, 4320, 4 * 4320):
        text = Path(PROJECT).read_text().replace('"sepia.cl"', f"'{KERNELS}/sepia/sepia.cl'")
        (folder / "p.klathe").write_text(text.replace('file = "../samples/hills.png"', f"size = [7680, {height}]\nrandom.seed = 1"))
        command = [cli, "run", "p.klathe", "--out", "dst=out.raw", "--device", device]
        peak = [max(watch(command, folder)[1]) for _ in range(2)][1]
        data = 2 * 3 * 7680 * height // 2**20
        print(f"7680x{height}: {peak} MiB, which is the data's {data} and {peak - data}", flush=True)


def batch(cli: str, device: str, folder: Path) -> None:
    (folder / "in").mkdir()
    hills = np.asarray(Image.open(KERNELS / "samples/hills.png").resize((1920, 1080)))
    for number in range(1000):
        Image.fromarray(np.roll(hills, number, 1)).save(folder / f"in/{number:04}.jpg")
    for jobs in (["--jobs", "1"], []):
        seconds, samples = watch([cli, "batch", PROJECT, "--in", "src=in", "--out", "dst=out", "--device", device, *jobs], folder)
        fifths = ", ".join(str(part.max()) for part in np.array_split(samples, 5))
        print(f"1,000 JPEGs of 1920x1080 {' '.join(jobs)}: {seconds:.1f} s; MiB in each fifth: {fifths}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("device", help="part of the platform's name")
    parser.add_argument("--cli", default=str(CLI))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if importlib.util.find_spec("pyopencl"):
            small_picture(options.cli, options.device, Path(folder))
        else:
            print("PyOpenCL is not installed, so the small picture is left out.")
        memory_by_size(options.cli, options.device, Path(folder))
        batch(options.cli, options.device, Path(folder))


if __name__ == "__main__":
    main()
