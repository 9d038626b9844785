"""A program to capture."""

from pathlib import Path

import numpy as np
import pyopencl as cl

(platform,) = (each for each in cl.get_platforms() if each.name.startswith("Portable"))
queue = cl.CommandQueue(cl.Context(platform.get_devices()))
numbers = np.arange(4, dtype=np.int32)
buffer = cl.Buffer(queue.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=numbers)
add = cl.Program(queue.context, Path("cases/add.cl").read_text()).build("-D FACTOR=3").add
for amount in range(3):
    add(queue, (4,), None, buffer, buffer, np.int32(amount), None)
cl.enqueue_copy(queue, numbers, buffer)
