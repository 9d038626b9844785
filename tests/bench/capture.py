#!/usr/bin/env python3
"""Usage: capture.py BIN [LAUNCHES [ROUNDS]]. Measures what listing adds to a launch, in time and in memory."""

import statistics
import subprocess
import sys
from pathlib import Path


def measure(command):
    """The test application prints the microseconds of a launch and its peak memory in KiB."""
    first_line = subprocess.run(command, check=True, capture_output=True, text=True).stdout.splitlines()[0]
    return [float(word) for word in first_line.split()]


def main(folder, launches="1000000", rounds="5"):
    plain = [Path(folder, "application"), "many", launches]
    listed = [Path(folder, "kernlathe-cli"), "capture", "--", *plain]
    measure([*plain[:2], "1"])
    pairs = [(measure(plain), measure(listed)) for _ in range(int(rounds))]
    for index, unit in enumerate(["µs a launch", "KiB at the peak"]):
        added = sorted(with_layer[index] - alone[index] for alone, with_layer in pairs)
        alone = statistics.median(pair[0][index] for pair in pairs)
        print(f"{alone:.1f} {unit} alone; listing adds {statistics.median(added):.1f} ({added[0]:.1f} to {added[-1]:.1f})")


if __name__ == "__main__":
    main(*sys.argv[1:])
