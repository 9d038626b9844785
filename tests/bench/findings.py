#!/usr/bin/env python3
"""Profiles the slow and the fixed version of each finding in tests/findings, and times them in turns."""

import json
import subprocess
import sys
from pathlib import Path


def main(cli, *flags):
    def run(verb, *more):
        return json.loads(subprocess.run([cli, verb, *more, "--json", *flags], capture_output=True, check=False).stdout)

    for folder in sorted((Path(__file__).resolve().parents[1] / "findings").iterdir()):
        slow, fixed = folder / "slow.klathe", folder / "fixed.klathe"
        print(folder.name)
        for project in (slow, fixed):
            profile = run("profile", project)
            kernels = [(each["bound"], each["registers"]) for each in profile["kernels"]]
            print(f"  {project.stem}: {[each['id'] for each in profile['findings']]}, bound and registers {kernels}")
        against = run("bench", fixed, "--quick", "--runs", "1", "--against", slow)["against"]
        times = against["total"] if folder.name == "transfer-bound" else against
        print("  {other_ms:.4f} ms to {ms:.4f} ms: {ratio:.2f} times as fast ({low:.2f} to {high:.2f})".format(**times), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
