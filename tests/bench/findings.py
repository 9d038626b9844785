#!/usr/bin/env python3
"""Profiles the slow and the fixed version of each finding in tests/findings, and times them in turns."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def main(cli, *flags):
    def run(verb, *more):
        return json.loads(subprocess.run([cli, verb, *more, "--json", *flags], capture_output=True, check=False).stdout)

    def findings_of(project):
        profile = run("profile", project)
        return [each["id"] for each in profile["findings"]] if profile["lines"] else profile["diagnostics"]

    folders = sorted((Path(__file__).resolve().parents[1] / "findings").iterdir())
    # Only transfer-bound is decided by times, so the others need not have the device to themselves.
    counted = [project for folder in folders if folder.name != "transfer-bound" for project in folder.glob("*.klathe")]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        known = dict(zip(counted, pool.map(findings_of, counted), strict=True))
    for folder in folders:
        slow, fixed = folder / "slow.klathe", folder / "fixed.klathe"
        print(folder.name)
        for project in (slow, fixed):
            print(f"  {project.stem}: {known[project] if project in known else findings_of(project)}")
        against = run("bench", fixed, "--quick", "--runs", "1", "--against", slow)["against"]
        times = against["total"] if folder.name == "transfer-bound" else against
        print("  {other_ms:.4f} ms to {ms:.4f} ms: {ratio:.2f} times as fast ({low:.2f} to {high:.2f})".format(**times), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
