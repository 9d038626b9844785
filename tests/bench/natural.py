#!/usr/bin/env python3
"""Tunes natural kernels as bare files, holds the winners' outputs against those as written, and times both. Needs NumPy."""

import argparse
import json
import statistics
import subprocess
import tempfile
from pathlib import Path

import numpy as np

CASES = Path(__file__).resolve().parent.parent / "cases"

# The type and the channels of each kernel's input, and its further flags.
KERNELS = {
    "natural.cl": {
        "sepia": ("u1", 3),
        "grey": ("u1", 3),
        "gauss": ("u1", 1),
        "sobel": ("u1", 1),
        "jacobi": ("f4", 1),
        "transpose": ("f4", 1),
        "scale": ("f4", 1),
    },
    "natural-more.cl": {
        "threshold": ("u1", 1, "--set=level=100"),
        "invert": ("u1", 3),
        "brighten": ("u1", 4),
        "swap": ("u1", 3),
        "box": ("u1", 1, "--set=radius=2"),
        "rows": ("f4", 1),
        "median": ("u1", 1),
        "life": ("u1", 1),
        "edges": ("u1", 1),
        "saxpy": ("f4", 1),
        "product": ("f4", 1),
    },
}
NPP_NAMES = {"sepia": "sepia", "grey": "grey", "gauss": "gaussian-grey", "sobel": "sobel"}


def picture(folder, kind, channels, width, height):
    path = folder / f"{kind}-{channels}.{'npy' if kind == 'f4' else {1: 'pgm', 3: 'ppm', 4: 'pam'}[channels]}"
    if not path.exists():
        random = np.random.default_rng(1)
        if kind == "f4":
            np.save(path, random.random((height, width), np.float32))
        else:
            head = f"P{5 if channels == 1 else 6}\n{width} {height}\n255\n"
            if channels == 4:
                head = f"P7\nWIDTH {width}\nHEIGHT {height}\nDEPTH 4\nMAXVAL 255\nTUPLTYPE RGB_ALPHA\nENDHDR\n"
            path.write_bytes(head.encode() + random.bytes(width * height * channels))
    return path


def kernlathe(options, *words):
    result = json.loads(subprocess.run([options.cli, *words, "--json"], capture_output=True, check=False).stdout)
    if result["status"] != "ok":
        raise SystemExit(f"{words} failed: {result['diagnostics']}")
    return result


def npp_time(kernel, channels, width, height):
    import npp

    src = np.random.default_rng(1).integers(0, 256, (height, width, 3) if channels == 3 else (height, width), np.uint8)
    dst = np.empty(src.shape if kernel == "sepia" else (height, width), np.int16 if kernel == "sobel" else np.uint8)
    return npp.npp_ms(NPP_NAMES[kernel], src, dst, 1 + (256 << 20) // (src.nbytes + dst.nbytes))


def measure(options, folder, source, kernel):
    kind, channels, *more = KERNELS[source][kernel]
    flags = [CASES / source, "--kernel", kernel, "--in", f"src={picture(folder, kind, channels, *options.size)}", *more]
    tuned = kernlathe(options, "tune", *flags, "--budget", str(options.seconds), "--restart")
    if options.verbose:
        for each in tuned["candidates"]:
            rewrites = ", ".join(phrase.split(": ")[1] for phrase in each["rewrites"])
            print(f"    {each['ms'] or 0:9.4f} {each['result']} {rewrites or each['local']} {each['reason'][:150]}")
    times = []
    for name, choice in (("written", ["--untuned"]), ("tuned", [])):
        if options.quick:
            times.append((tuned["candidates"][0] if choice else tuned["winner"])["ms"])
            continue
        kernlathe(options, "run", *flags, *choice, "--out", f"dst={folder / name}.raw")
        times.append(kernlathe(options, "bench", *flags, *choice, "--quick")["on_device"]["kernel_ms"]["median"])
    if not options.quick and (folder / "written.raw").read_bytes() != (folder / "tuned.raw").read_bytes():
        raise SystemExit(f"{kernel}: the outputs differ")
    if tuned["gain"] == 1:
        times[1] = times[0]  # Both runs were of the kernel as written.
    rewrites = ", ".join(phrase.split(": ")[1] for phrase in tuned["winner"]["rewrites"])
    if options.npp and kernel in NPP_NAMES:
        rewrites += f"; NPP {npp_time(kernel, channels, *options.size):.4f} ms"
    print(f"{kernel:10} {times[0]:9.4f} {times[1]:9.4f} ms {times[0] / times[1]:6.2f}x of {len(tuned['candidates']):3}: {rewrites}", flush=True)
    return times[0] / times[1]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cli", help="kernlathe-cli")
    parser.add_argument("kernels", nargs="*", help="by default, those of natural.cl; 'more' for those of natural-more.cl")
    parser.add_argument("--size", type=int, nargs=2, default=[3840, 2160])
    parser.add_argument("--seconds", type=float, default=40)
    parser.add_argument("--quick", action="store_true", help="take the times and the verification of tune itself")
    parser.add_argument("--npp", action="store_true", help="time NVIDIA's NPP too, which needs CuPy")
    parser.add_argument("--verbose", action="store_true", help="list all choices")
    options = parser.parse_args()
    names = list(KERNELS["natural-more.cl"]) if options.kernels == ["more"] else options.kernels or list(KERNELS["natural.cl"])
    with tempfile.TemporaryDirectory() as folder:
        gains = [measure(options, Path(folder), source, name) for source in KERNELS for name in KERNELS[source] if name in names]
    print(f"Geometric mean {statistics.geometric_mean(gains):.2f}")


if __name__ == "__main__":
    main()
