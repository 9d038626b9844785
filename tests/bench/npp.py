"""NVIDIA's NPP as a peer for peers.py: called through ctypes, on CuPy's memory, and timed by CUDA events."""

import ctypes as c
import statistics
from typing import Any, Callable

import cupy as cp
import numpy as np

MASK_3X3, MASK_5X5 = 200, 201
REPLICATE = 2
TWIST = (c.c_float * 12)(0.393, 0.769, 0.189, 0, 0.349, 0.686, 0.168, 0, 0.272, 0.534, 0.131, 0)


class Pair(c.Structure):
    """NppiSize and NppiPoint."""

    _fields_ = [("x", c.c_int), ("y", c.c_int)]


class StreamContext(c.Structure):
    _fields_ = [
        ("stream", c.c_void_p),
        *[(name, c.c_int) for name in ("device", "units", "threads_per_unit", "threads_per_block")],
        ("shared_per_block", c.c_size_t),
        *[(name, c.c_int) for name in ("major", "minor", "flags", "reserved")],
    ]


def call(library: str, function: str, *arguments: Any) -> None:
    facts = cp.cuda.runtime.getDeviceProperties(0)
    keys = ("multiProcessorCount", "maxThreadsPerMultiProcessor", "maxThreadsPerBlock", "sharedMemPerBlock", "major", "minor")
    status = getattr(c.CDLL(f"lib{library}.so"), function)(*arguments, StreamContext(None, 0, *(facts[key] for key in keys)))
    if status != 0:
        raise SystemExit(f"{function} answered {status}.")


def at(array: cp.ndarray) -> c.c_void_p:
    return c.c_void_p(array.data.ptr)


def forms_of(name: str, src: cp.ndarray, dst: cp.ndarray) -> list[Callable[[], None]]:
    """A filter comes in a form that repeats the edge, and in one that reads beyond it. Whichever is faster counts."""
    height, width = src.shape[:2]
    size, origin = Pair(width, height), Pair(0, 0)
    source, target = (at(src), src.strides[0]), (at(dst), dst.strides[0])
    if name == "sepia":
        return [lambda: call("nppicc", "nppiColorTwist32f_8u_C3R_Ctx", *source, *target, size, TWIST)]
    if name == "grey":
        return [lambda: call("nppicc", "nppiRGBToGray_8u_C3C1R_Ctx", *source, *target, size)]
    if name == "histogram":
        needed = c.c_size_t(0)
        call("nppist", "nppiHistogramEvenGetBufferSize_8u_C1R_Ctx", size, 257, c.byref(needed))
        scratch = cp.empty(needed.value, np.uint8)
        return [lambda: call("nppist", "nppiHistogramEven_8u_C1R_Ctx", *source, size, at(dst), 257, 0, 256, at(scratch))]
    plain, bordered = c.c_uint32(0), c.c_uint32(0)
    call("nppif", "nppiFilterMedianGetBufferSize_8u_C1R_Ctx", size, Pair(3, 3), c.byref(plain))
    call("nppif", "nppiFilterMedianBorderGetBufferSize_8u_C1R_Ctx", size, Pair(3, 3), c.byref(bordered), REPLICATE)
    scratch = cp.empty(max(plain.value, bordered.value, 1), np.uint8)
    function, suffix, more = {
        "gaussian": ("Gauss", "8u_C3R", lambda: [MASK_5X5]),
        "gaussian-grey": ("Gauss", "8u_C1R", lambda: [MASK_5X5]),
        "sobel": ("SobelVert", "8u16s_C1R", lambda: [MASK_3X3]),
        "median": ("Median", "8u_C1R", lambda: [Pair(3, 3), Pair(1, 1), at(scratch)]),
    }[name]
    return [
        lambda: call("nppif", f"nppiFilter{function}Border_{suffix}_Ctx", *source, size, origin, *target, size, *more(), REPLICATE),
        lambda: call("nppif", f"nppiFilter{function}_{suffix}_Ctx", *source, *target, size, *more()),
    ]


def with_margins(picture: np.ndarray) -> cp.ndarray:
    """The picture on the device, within rows that belong to it too, since NPP reads around a picture."""
    rows = 16
    return cp.asarray(np.pad(picture, [(rows, rows)] + [(0, 0)] * (picture.ndim - 1)))[rows:-rows]


def npp_ms(name: str, picture: np.ndarray, wanted: np.ndarray, sets: int) -> float:
    buffers = [(with_margins(picture), cp.zeros(wanted.shape, wanted.dtype)) for _ in range(sets)]
    ballast = cp.zeros(1 << 30, np.float32)
    medians = []
    for form in zip(*(forms_of(name, *pair) for pair in buffers)):
        times = []
        for _ in range(11):
            # The calls queue up behind this work, so that Python's own time is not NPP's.
            for _ in range(3 * sets):
                ballast += 1
            start, end = cp.cuda.Event(), cp.cuda.Event()
            start.record()
            for launch in form:
                launch()
            end.record()
            end.synchronize()
            times.append(cp.cuda.get_elapsed_time(start, end) / sets)
        medians.append(statistics.median(times[2:]))
    return min(medians)
