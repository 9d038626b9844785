"""Times calls from Python beside the same jobs in PyOpenCL, in turns.

    PYTHONPATH=build/python python3 tests/bench/from_python.py [DEVICE]
"""

import statistics
import sys
import time
from pathlib import Path

import kernlathe
import numpy as np
import pyopencl as cl

NATURAL = (Path(__file__).resolve().parents[1] / "cases/natural.cl").read_text()
SCALE = "kernel void scale(global const float* src, global float* dst, float by) { size_t i = get_global_id(0); dst[i] = by * src[i]; }"


def plain_host(name, source, kernel_name, src, size, *values):
    """Keeps its buffers, and copies to and from ordinary arrays."""
    device = next(each for platform in cl.get_platforms() for each in platform.get_devices() if each.name == name)
    context = cl.Context([device])
    queue = cl.CommandQueue(context)
    kernel = cl.Kernel(cl.Program(context, source).build(), kernel_name)
    up = cl.Buffer(context, cl.mem_flags.READ_ONLY, src.nbytes)
    down = cl.Buffer(context, cl.mem_flags.WRITE_ONLY, src.nbytes)

    def run(dst):
        cl.enqueue_copy(queue, up, src)
        kernel(queue, size, None, up, down, *values)
        cl.enqueue_copy(queue, dst, down)
        return dst

    return run


def time_in_turns(title, kernel, values, plain, src, rounds, is_right):
    kept = np.empty_like(src)
    ways = {
        "Kernlathe, into a kept array": lambda: kernel.run(src=src, dst=kernlathe.output(kept), **values)["dst"],
        "PyOpenCL, into a kept array": lambda: plain(kept),
        "Kernlathe, into a new array": lambda: kernel.run(src=src, **values)["dst"],
        "PyOpenCL, into a new array": lambda: plain(np.empty_like(src)),
    }
    times = {name: [] for name in ways}
    for _ in range(rounds + 2):
        for name, way in ways.items():
            src += 1
            start = time.perf_counter()
            dst = way()
            times[name].append(1000 * (time.perf_counter() - start))
            if not is_right(dst):
                sys.exit(f"{name}: the result is wrong.")
            del dst
    print(f"{title}, medians of {rounds} on {kernel.device}")
    for name, ms in times.items():
        print(f"  {name:<30}{statistics.median(ms[2:]):8.3f} ms ({min(ms[2:]):.3f} to {max(ms[2:]):.3f})")


def main():
    device = sys.argv[1] if len(sys.argv) > 1 else None
    scale = kernlathe.Kernel(SCALE, device=device)
    numbers = np.arange(1024, dtype=np.float32)
    plain = plain_host(scale.device, SCALE, "scale", numbers, numbers.shape, np.float32(2))
    time_in_turns("1,024 floats", scale, {"by": 2.0}, plain, numbers, 1000, lambda dst: (dst == 2 * numbers).all())

    sepia = kernlathe.Kernel(NATURAL, "sepia", device=device)
    picture = np.random.default_rng(1).integers(0, 256, (4320, 7680, 3), np.uint8)
    weights = np.array([[0.393, 0.349, 0.272], [0.769, 0.686, 0.534], [0.189, 0.168, 0.131]])

    def is_sepia(dst):
        return np.allclose(dst[::17, ::13], np.minimum(picture[::17, ::13] @ weights, 255), rtol=0, atol=1.001)

    plain = plain_host(sepia.device, NATURAL, "sepia", picture, (7680, 4320), np.int32(7680), np.int32(4320))
    time_in_turns("Natural sepia on 7680x4320", sepia, {}, plain, picture, 21, is_sepia)


if __name__ == "__main__":
    main()
