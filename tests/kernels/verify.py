#!/usr/bin/env python3
"""Usage: verify.py CLI NAME [OPTION…]. Runs a built-in kernel on awkward sizes, and holds it to its reference."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from reference import REFERENCES

# Around the widths of words, strips and spans, and lower than a filter or a work-item's rows.
SIZES = [(1, 1), (1, 7), (2, 2), (3, 1), (4, 3), (5, 9), (8, 2), (15, 5), (16, 17), (17, 3), (18, 4), (32, 9), (33, 1), (67, 19)]
SIZES += [(2731, 2), (8193, 1), (8195, 2)]


def main(cli: str, name: str, options: list[str]) -> None:
    reference = REFERENCES[name]
    pictures = {f"{width}x{height}": reference.noise(width, height, width) for width, height in SIZES}
    pictures["white"] = np.full_like(pictures["33x1"], 255)
    if "oclgrind" not in options:
        pictures["several pieces"] = reference.noise(1501, 1403, 1)
    with tempfile.TemporaryDirectory() as inputs, tempfile.TemporaryDirectory() as outputs:
        for title, picture in pictures.items():
            magic = "P6" if reference.takes_colour else "P5"
            Path(inputs, f"{title}.pnm").write_bytes(f"{magic} {picture.shape[1]} {picture.shape[0]} 255\n".encode() + picture.tobytes())
        project = Path(__file__).resolve().parents[2] / f"kernels/{name}/{name}.klathe"
        subprocess.run([cli, "batch", project, "--in", f"src={inputs}", "--out", f"dst={outputs}", "--format", "npy", *options], check=True)
        wrong = [title for title, picture in pictures.items() if not reference.is_met(picture, np.load(f"{outputs}/{title}.npy"))]
    if wrong:
        raise SystemExit(f"{name} is wrong on: {', '.join(wrong)}")


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], sys.argv[3:])
