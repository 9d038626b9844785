#!/usr/bin/env python3
"""Holds `tune` against Kernel Tuner's genetic search, with cold caches. Needs kernel_tuner and PyOpenCL.

It tunes convolve.cl and, given its sources, CLBlast's Xgemm.
Kernel Tuner gets --seconds for each search, and Kernlathe a third of that with its start and its end. Each winner is timed again by `bench`.
"""

import argparse
import fcntl
import json
import multiprocessing
import os
import statistics
import subprocess
import tempfile
import time
import warnings
from dataclasses import dataclass
from pathlib import Path

START_AND_END = 2.5  # The seconds that listing the devices and ending 16 workers add to a budget on an NVIDIA GPU.


@dataclass
class Space:
    kernel: str
    source: str
    lists: dict  # The first value of each is the project's own.
    rules: list  # Both tuners can read these.
    data: dict  # The count of each argument that is a buffer. The last is the output.
    values: dict  # Of all arguments in order; None for a buffer.
    group: list
    covers: list  # For each dimension, the parameters whose product is what one group covers.


def xgemm(folder, n):
    parts = ["common", "level3", *(f"xgemm_part{i}" for i in (1, 2, 3, 4))]
    texts = [next(folder.rglob(f"{part}.opencl")).read_text() for part in parts]
    source = "".join(text[text.index('R"(') + 3 : text.rindex(')"')] for text in texts)
    sides, widths, flags = [16, 8, 32], [1, 2, 4, 8], [0, 1]
    lists = {"MWG": [32, 16, 64, 128], "NWG": [32, 16, 64, 128], "KWG": [16, 32], "MDIMC": sides, "NDIMC": sides}
    lists |= {"MDIMA": sides, "NDIMB": sides, "VWM": widths, "VWN": widths}
    lists |= {"STRM": flags, "STRN": flags, "SA": flags, "SB": flags}
    rules = [f"{m}WG % ({m}DIM{side} * VW{m}) == 0" for m, own in ("MA", "NB") for side in ("C", own)]
    rules += [f"(KWG * {side}) % (MDIMC * NDIMC) == 0" for side in ("MDIMA", "NDIMB")]
    values = {"kSizeM": n, "kSizeN": n, "kSizeK": n, "arg_alpha": 1.0, "arg_beta": 0.0}
    values |= {"agm": None, "bgm": None, "cgm": None, "b_offset": 0, "c_offset": 0}
    data = dict.fromkeys(("agm", "bgm", "cgm"), n * n)
    return Space("Xgemm", "#define KWI 2\n" + source, lists, rules, data, values, ["MDIMC", "NDIMC"], [["MWG"], ["NWG"]])


def convolve(n):
    lists = {"GROUP_X": [16, 8, 32, 64, 128], "GROUP_Y": [16, 1, 2, 4, 8], "EACH_X": [1, 2, 4, 8], "EACH_Y": [1, 2, 4, 8]}
    lists |= {"ADJACENT": [0, 1], "TILED": [0, 1], "PADDING": [0, 1, 2], "UNROLL": [1, 3, 5]}
    rules = ["GROUP_X * GROUP_Y <= 1024", "GROUP_X * GROUP_Y >= 32", "EACH_X * EACH_Y <= 32", "PADDING <= 2 * TILED"]
    rules += ["GROUP_X * EACH_X <= 256", "TILED * (GROUP_X * EACH_X + 16) * (GROUP_Y * EACH_Y + 14) <= 12000"]
    data = {"src": (n + 14) ** 2, "weights": 225, "dst": n * n}
    values = {"src": None, "weights": None, "dst": None, "width": n}
    source = Path(__file__).with_name("convolve.cl").read_text()
    covers = [["GROUP_X", "EACH_X"], ["GROUP_Y", "EACH_Y"]]
    return Space("convolve", source, lists, rules, data, values, ["GROUP_X", "GROUP_Y"], covers)


def write_project(space, n, folder):
    (folder / "kernel.cl").write_text(space.source)
    lines = ["format = 1", 'program.sources = ["kernel.cl"]', f"tune.require = {json.dumps(space.rules)}"]
    for name, values in space.lists.items():
        lines += [f'program.defines.{name} = "{{{name}}}"']
        lines += [f"params.{name} = {{ value = {values[0]}, tune = {sorted(values)} }}"]
    for seed, (name, count) in enumerate(space.data.items(), 1):
        contents = f", random = {{ seed = {seed} }}" if seed < len(space.data) else ""
        lines += [f'data.{name} = {{ type = "float", count = {count}{contents} }}']
    ranges = [f"{n} / ({' * '.join(cover)}) * {side}" for side, cover in zip(space.group, space.covers, strict=True)]
    lines += ["[[step]]", f'kernel = "{space.kernel}"', f"global = {json.dumps(ranges)}", f"local = {json.dumps(space.group)}"]
    lines += [f"args.{name} = {json.dumps(name if value is None else value)}" for name, value in space.values.items()]
    (folder / "space.klathe").write_text("\n".join(lines) + "\n")


def kernel_tuner_search(space, n, seconds, folder):
    """Searches that run side by side take turns on the device. The time that one waits for its turn is not counted."""
    import kernel_tuner
    import numpy as np
    from kernel_tuner.core import DeviceInterface

    warnings.simplefilter("ignore")  # It takes Xgemm's own name for float for another type.
    random = np.random.default_rng(1)
    arguments = [
        random.random(space.data[name], np.float32) if value is None else np.float32(value) if isinstance(value, float) else np.int32(value)
        for name, value in space.values.items()
    ]
    measured, benchmark, start = [], DeviceInterface.benchmark, time.monotonic()

    def in_turn(self, func, gpu_args, instance, *more, **named):
        nonlocal start
        with open(folder.parent / "turn", "w") as lock:
            asked = time.monotonic()
            fcntl.flock(lock, fcntl.LOCK_EX)
            start += time.monotonic() - asked
            result = benchmark(self, func, gpu_args, instance, *more, **named)
        if time.monotonic() - start > seconds:
            raise KeyboardInterrupt
        if isinstance(result.get("time"), float):
            choice = {name: int(instance.params[name]) for name in space.lists}
            measured.append((result["time"], choice, time.monotonic() - start))
        return result

    DeviceInterface.benchmark = in_turn
    lists = {name: sorted(values) for name, values in space.lists.items()}
    try:
        kernel_tuner.tune_kernel(
            space.kernel, space.source, (n, n), arguments, lists, lang="OpenCL", restrictions=space.rules, quiet=True,
            block_size_names=space.group, grid_div_x=space.covers[0], grid_div_y=space.covers[1],
            strategy="genetic_algorithm", strategy_options={"time_limit": 2 * seconds},
        )  # fmt: skip
    except KeyboardInterrupt:
        pass
    counts = {end: len({str(choice) for _, choice, at in measured if at <= end}) for end in (seconds / 3, seconds)}
    return counts, min(measured, key=lambda each: each[0])[1]


def kernlathe(options, verb, folder, *more, cache="warm"):
    command = [options.cli, verb, folder / "space.klathe", "--json", *more]
    done = subprocess.run(command, capture_output=True, check=False, env=os.environ | {"XDG_CACHE_HOME": str(folder / cache)})
    result = json.loads(done.stdout)
    if done.returncode != 0:
        raise SystemExit(f"{verb} failed: {result['diagnostics']}")
    return result


def kernlathe_search(options, folder, number):
    start = time.monotonic()
    result = kernlathe(options, "tune", folder, "--no-rewrites", "--budget", str(options.seconds / 3 - START_AND_END), cache=f"cold{number}")
    count = sum(each["ms"] is not None for each in result["candidates"])
    return {time.monotonic() - start: count}, result["winner"]["params"]


def report(options, folder, tuner, searches):
    times = []
    for counts, winner in searches:
        settings = [f"--set={name}={value}" for name, value in winner.items()]
        timed = kernlathe(options, "bench", folder, "--quick", "--runs", "15", "--untuned", *settings)
        times.append(timed["on_device"]["kernel_ms"]["median"])
        measured = ", ".join(f"{count} choices in {seconds:.1f} s" for seconds, count in counts.items())
        print(f"{folder.name:9} {tuner:13} {measured}; winner {times[-1]:.4f} ms", flush=True)
    print(f"{folder.name:9} {tuner:13} median {statistics.median(times):.4f} ms", flush=True)


def compare(spaces, options, root):
    numbers = range(options.searches)
    for space in spaces:
        folder = root / space.kernel
        folder.mkdir()
        write_project(space, options.size, folder)
        report(options, folder, "Kernlathe", (kernlathe_search(options, folder, number) for number in numbers))
    jobs = [(space, options.size, options.seconds, root / space.kernel) for space in spaces for _ in numbers]
    with multiprocessing.Pool(len(jobs) if options.side_by_side else 1, maxtasksperchild=1) as pool:
        searches = iter(pool.starmap(kernel_tuner_search, jobs, 1))
    for space in spaces:
        report(options, root / space.kernel, "Kernel Tuner", [next(searches) for _ in numbers])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cli", help="kernlathe-cli")
    parser.add_argument("--clblast", type=Path, help="the folder of CLBlast's sources")
    parser.add_argument("--size", type=int, default=2048)
    parser.add_argument("--seconds", type=float, default=45)
    parser.add_argument("--searches", type=int, default=3)
    parser.add_argument("--side-by-side", action="store_true", help="run Kernel Tuner's searches at once, on a core each")
    options = parser.parse_args()
    os.environ.update(CUDA_CACHE_DISABLE="1", POCL_KERNEL_CACHE="0", PYOPENCL_NO_CACHE="1")
    spaces = [xgemm(options.clblast, options.size)] if options.clblast else []
    with tempfile.TemporaryDirectory() as folder:
        compare([*spaces, convolve(options.size)], options, Path(folder))


if __name__ == "__main__":
    main()
