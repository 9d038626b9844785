#!/usr/bin/env python3
"""Measures the time and memory of building a generated kernel, with and without flatten-logic and compact-div64.

Usage: build_cost.py DEVICE [LINES]
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

CLI = Path(__file__).resolve().parents[2] / "build/bin/kernlathe-cli"
PROJECT = """format = 1
program.sources = ["k.cl"]
data.src = { type = "long", count = 64, random = { seed = 1, min = 1, max = 1000000000000 } }
data.dst.like = "src"
[[step]]
kernel = "k"
global = 64
args = { src = "src", dst = "dst" }
"""


def kernel(lines: int, wide: bool) -> str:
    """Lines of && chains and of 64-bit divisions in turn. Unless `wide`, their operands provably fit 32 bits."""
    rng = random.Random(1)
    body = []
    for _ in range(lines // 2):
        a, b, c, d = (rng.randrange(1, 1 << 20) for _ in range(4))
        division = f"(v + {d}) / (w + {c})" if wide else f"(long)(x ^ {d}) / (long)(y | {c})"
        body.append(f"    n += x > {a} && y < {b}000 && (x ^ y) != {c} && (x & {d}) != y;")
        body.append(f"    n ^= {division};")
    return (
        "kernel void k(global const long* src, global long* dst)\n{\n    int i = get_global_id(0);\n"
        "    long v = src[i], w = src[63 - i] >> 20, n = 0;\n    uint x = v, y = w;\n"
        + "\n".join(body)
        + "\n    dst[i] = n;\n}\n"
    )


def peak_of_worker(parent: int) -> int:
    """The most KiB that one of the program's workers has had resident."""
    peak = 0
    for status in Path("/proc").glob("[0-9]*/status"):
        try:
            fields = dict(line.split(":", 1) for line in status.read_text().splitlines())
        except OSError:
            continue
        if int(fields["PPid"]) == parent and "kernlathe-work" in fields["Name"] and "VmHWM" in fields:
            peak = max(peak, int(fields["VmHWM"].split()[0]))
    return peak


def measure(folder: Path, device: str, switches: list[str]) -> tuple[str, bytes]:
    output = folder / "dst.raw"
    output.unlink(missing_ok=True)
    command = [str(CLI), "run", "p.klathe", "--json", "--device", device, "--out", "dst=dst.raw", "--timeout", "120"]
    command += ["--build-memory", "8GiB", *(f"--workaround={switch}" for switch in switches)]
    with tempfile.TemporaryDirectory() as cache, tempfile.TemporaryFile() as answer:
        environment = os.environ | {"POCL_CACHE_DIR": cache, "MESA_SHADER_CACHE_DISABLE": "true"}
        process = subprocess.Popen(command, cwd=folder, env=environment, stdout=answer)
        peak = 0
        while process.poll() is None:
            peak = max(peak, peak_of_worker(process.pid))
            time.sleep(0.05)
        answer.seek(0)
        report = json.load(answer)
    if report["status"] != "ok":
        return f"{report['diagnostics'][0]['message']} ({peak / 1024:.0f} MiB)", b""
    build, launch = (report["timings"][key] / 1000 for key in ("build_ms", "total_ms"))
    used = " ".join(use["id"] for use in report["workarounds"])
    return f"build {build:.1f} s + first launch {launch:.1f} s, {peak / 1024:.0f} MiB [{used}]", output.read_bytes()


def main() -> None:
    device, lines = sys.argv[1], int(sys.argv[2]) if len(sys.argv) > 2 else 1500
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "p.klathe").write_text(PROJECT)
        for wide in (False, True):
            (folder / "k.cl").write_text(kernel(lines, wide))
            outputs = set()
            for switches in ([], ["flatten-logic=on", "compact-div64=on"]):
                line, output = measure(folder, device, ["all=off", *switches])
                outputs |= {output} - {b""}
                print(f"{'wide' if wide else 'narrow'}, {' '.join(switches) or 'as written'}: {line}", flush=True)
            if len(outputs) > 1:
                sys.exit("The outputs differ.")


if __name__ == "__main__":
    main()
