#!/usr/bin/env python3
"""Times the built-in kernels on 7680x4320 beside NPP (needs CuPy) or OpenCV on the CPU, and verifies Kernlathe's outputs."""

import argparse
import json
import math
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, Callable

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tests/kernels"))
from reference import REFERENCES  # noqa: E402

WIDTH, HEIGHT = 7680, 4320
SEVEN = ["sepia", "grey", "gaussian", "gaussian-grey", "sobel", "median", "histogram"]
SEPIA = np.array([[0.393, 0.769, 0.189], [0.349, 0.686, 0.168], [0.272, 0.534, 0.131]], np.float32)


def opencv_ms(name: str, picture: np.ndarray, wanted: np.ndarray, sets: int) -> float:
    import cv2

    cv2.ocl.setUseOpenCL(False)
    edge = cv2.BORDER_REPLICATE
    calls: dict[str, Callable[[np.ndarray, np.ndarray], Any]] = {
        "sepia": lambda src, dst: cv2.transform(src, SEPIA, dst),
        "grey": lambda src, dst: cv2.cvtColor(src, cv2.COLOR_RGB2GRAY, dst),
        "gaussian": lambda src, dst: cv2.GaussianBlur(src, (5, 5), 0, dst, borderType=edge),
        "sobel": lambda src, dst: cv2.Sobel(src, cv2.CV_16S, 1, 0, dst, borderType=edge),
        "median": lambda src, dst: cv2.medianBlur(src, 3, dst),
        "histogram": lambda src, dst: cv2.calcHist([src], [0], None, [256], [0, 256]),
    }
    call = calls[name.removesuffix("-grey")]
    buffers = [(picture.copy(), wanted.copy()) for _ in range(sets)]
    times = []
    for _ in range(11):
        start = time.perf_counter()
        for src, dst in buffers:
            call(src, dst)
        times.append((time.perf_counter() - start) * 1000 / sets)
    return statistics.median(times[2:])


def kernlathe(options: argparse.Namespace, verb: str, name: str, *more: str) -> dict[str, Any]:
    command = [options.cli, verb, str(ROOT / f"kernels/{name}/{name}.klathe"), "--json", "--device", options.device, *more]
    answer = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)
    if answer["status"] != "ok":
        raise SystemExit(f"{name}: {answer['diagnostics']}")
    return answer


def compare(options: argparse.Namespace, name: str, picture: np.ndarray, folder: Path) -> float:
    """Prints a row, and returns how many times as fast as the peer Kernlathe is."""
    np.save(folder / "in.npy", picture)
    given = ["--in", f"src={folder}/in.npy"]
    if options.tune:
        print("   ", kernlathe(options, "tune", name, *given, "--budget", str(options.tune))["winner"])
    answer = kernlathe(options, "bench", name, *given, "--out", f"dst={folder}/out.npy", *([] if options.tune else ["--untuned"]))
    output = np.load(folder / "out.npy")
    if not REFERENCES[name].is_met(picture, output):
        raise SystemExit(f"{name}: the output is wrong.")
    own = answer["on_device"]
    if options.peer == "npp":
        from npp import npp_ms

        peer = npp_ms(name, picture, output, own["sets"])
    else:
        peer = opencv_ms(name, picture, output, own["sets"])
    ms, floor = own["kernel_ms"]["median"], own["bytes"] / answer["peak_gb_per_s"] / 1e6
    title = name if picture.any() else f"{name}, flat"
    print(f"{title:16}{floor:9.4f}{ms:11.4f}{peer:9.4f}{peer / ms:7.2f}{own['sets']:6}{answer['timings']['total_ms']:14.3f}", flush=True)
    return peer / ms


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=["npp", "opencv"])
    parser.add_argument("device")
    parser.add_argument("--tune", type=float, metavar="SECONDS", help="tune each kernel first")
    parser.add_argument("--only", nargs="+", choices=SEVEN, default=SEVEN)
    parser.add_argument("--cli", default=str(ROOT / "build/bin/kernlathe-cli"))
    options = parser.parse_args()
    print("ms                  floor  Kernlathe     peer  ratio  sets  host to host")
    with tempfile.TemporaryDirectory() as folder:
        ratios = [compare(options, name, REFERENCES[name].noise(WIDTH, HEIGHT, 1), Path(folder)) for name in options.only]
        if "histogram" in options.only:
            compare(options, "histogram", np.zeros((HEIGHT, WIDTH), np.uint8), Path(folder))
    print(f"Geometric mean, without the flat picture: {math.prod(ratios) ** (1 / len(ratios)):.2f} times as fast")


if __name__ == "__main__":
    main()
