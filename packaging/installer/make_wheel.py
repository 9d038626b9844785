"""Makes a wheel that brings all that the installer does: make_wheel.py BUILD_FOLDER OUTPUT_FOLDER."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from bundle import Bundle, files_in, is_elf, output_of

QT = "libQt6Core.so.6"
OWN_QT = "libQt6Core-kernlathe.so.6"


def rename_qt(root: Path) -> None:
    """The module loads it into a process that may also need another version, for PySide or PyQt."""
    library = (root / "lib/bundled" / QT).rename(root / "lib/bundled" / OWN_QT)
    output_of("patchelf", "--set-soname", OWN_QT, library)
    for path in filter(is_elf, files_in(root)):
        if QT in output_of("patchelf", "--print-needed", path).split():
            output_of("patchelf", "--replace-needed", QT, OWN_QT, path)


def main(build: Path, output: Path) -> None:
    root = build / "packaging/wheel"
    shutil.rmtree(root, ignore_errors=True)
    output_of("cmake", "--install", build, "--prefix", root, "--strip", "--component", "runtime")
    output_of("cmake", "--install", build, "--prefix", root, "--strip", "--component", "wheel")
    bundle = Bundle(root)
    bundle.packages.add("pybind11-dev")
    bundle.add_all()
    rename_qt(root)
    command = [sys.executable, "-m", "pip", "wheel", "--no-build-isolation", "--no-deps", "--wheel-dir", str(output), "."]
    environment = {**os.environ, "KERNLATHE_WHEEL_TREE": str(root)}
    subprocess.run(command, cwd=Path(__file__).resolve().parents[2], env=environment, check=True)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve())
