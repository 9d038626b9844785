"""Builds the Python package for pip. It holds a whole installation of Kernlathe, with the package's folder as its prefix.

CMake makes that installation, unless KERNLATHE_WHEEL_TREE names one that is ready.
"""

import os
import re
import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path

from setuptools import Extension, setup  # type: ignore[import]
from setuptools.command.build_ext import build_ext  # type: ignore[import]

ROOT = Path(__file__).resolve().parent
BUILD = ROOT / "build-python"


def install_into(package: Path) -> None:
    if not shutil.which("cmake"):
        sys.exit("Building Kernlathe needs CMake and further packages. `packaging/bootstrap dependencies` installs them.")
    options = ["-DKERNLATHE_TESTS=OFF", "-DCMAKE_COMPILE_WARNING_AS_ERROR=OFF", f"-DPython_EXECUTABLE={sys.executable}"]
    # The system's pybind11 may be older than this Python.
    options.append(f"-DKERNLATHE_PYBIND11={import_module('pybind11').get_include()}")
    subprocess.run(["cmake", "--preset", "default", "-B", BUILD, *options], cwd=ROOT, check=True)
    subprocess.run(["cmake", "--build", BUILD, "--parallel", str(os.cpu_count())], check=True)
    subprocess.run(["cmake", "--install", BUILD, "--prefix", package, "--strip", "--component", "runtime"], check=True)
    subprocess.run(["cmake", "--install", BUILD, "--prefix", package, "--strip", "--component", "wheel"], check=True)


class BuildInstallation(build_ext):  # type: ignore[misc]
    def run(self) -> None:
        package = Path(self.build_lib, "kernlathe").resolve()
        if tree := os.environ.get("KERNLATHE_WHEEL_TREE"):
            shutil.copytree(tree, package, dirs_exist_ok=True)
        else:
            install_into(package)
        # They are for C++ programs, and a wheel cannot hold their symbolic links.
        for library in package.glob("lib/libkernlathe-*"):
            library.unlink()


shutil.rmtree(BUILD / "setuptools", ignore_errors=True)
BUILD.mkdir(exist_ok=True)
setup(
    version=re.findall(r"project\(Kernlathe VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[0],
    ext_modules=[Extension("kernlathe.lib._core", [])],
    cmdclass={"build_ext": BuildInstallation},
    options={"build": {"build_base": "build-python/setuptools"}, "egg_info": {"egg_base": "build-python"}},
)
