"""Watches a program together with all that it starts."""

import subprocess
import time
from pathlib import Path

CLI = Path(__file__).resolve().parents[2] / "build/bin/kernlathe-cli"


def resident_kib(process: int) -> int:
    """Of the process and its children. A page that several of them share counts once."""
    try:
        lines = Path(f"/proc/{process}/smaps_rollup").read_text().splitlines()
        children = [child for task in Path(f"/proc/{process}/task").iterdir() for child in (task / "children").read_text().split()]
    except OSError:
        return 0
    return sum(int(line.split()[1]) for line in lines if line.startswith("Pss:")) + sum(resident_kib(int(child)) for child in children)


def watch(command: list[str], folder: Path) -> tuple[float, list[int]]:
    """The seconds that it took, and its MiB every 20 ms."""
    start = time.monotonic()
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    samples = []
    while process.poll() is None:
        samples.append(resident_kib(process.pid) // 1024)
        time.sleep(0.02)
    if process.returncode != 0:
        raise SystemExit(f"this failed: {' '.join(command)}")
    return time.monotonic() - start, samples
