"""Runs, checks, traces and tunes OpenCL kernels on NumPy arrays.

    twice = kernlathe.Kernel("kernel void twice(global float* x) { x[get_global_id(0)] *= 2; }")
    twice.run(x=numpy.ones(8, numpy.float32))["x"]

Drivers work in helper processes, so a kernel that crashes or hangs only raises `Error`.
"""

from ._arrays import inplace, output
from ._devices import devices
from ._errors import Error, KernelWarning
from ._kernel import Kernel
from ._project import Project
from ._result import Result
from .lib import _core

__all__ = ["Error", "Kernel", "KernelWarning", "Project", "Result", "devices", "inplace", "output"]
__version__: str = _core.version
