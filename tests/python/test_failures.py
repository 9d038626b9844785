"""The interpreter outlives what a kernel does."""

import pickle
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from kernlathe import Kernel, inplace
from support import TWICE, assert_same, floats, refusal, start_python

MOODY = """kernel void moody(global volatile int* x, int mood) {
    x[0] += 1;
    if (mood == 1) *(global volatile int*)(size_t)x[1] = 1;
    while (mood == 2) x[1] += 1;
}"""


def test_a_build_error_has_its_line_and_can_be_pickled():
    with refusal("kernel.cl:2:", "missing", status="build-failed") as raised:
        Kernel("kernel void k(global int* x) {\n x[0] = missing; }")
    again = pickle.loads(pickle.dumps(raised.value))
    assert (again.status, again.diagnostics[0]["line"], str(again)) == ("build-failed", 2, str(raised.value))


def test_the_kernel_must_be_clear():
    Path("two.cl").write_text("kernel void a(void) {} kernel void b(void) {}")
    with refusal("several kernels: a, b"):
        Kernel(Path("two.cl"))
    with refusal("pathlib.Path"):
        Kernel("two.cl")
    assert Kernel(Path("two.cl"), "b").name == "b"


def test_a_crash_or_a_hang_changes_no_array_and_the_next_run_works():
    x = np.zeros(2, np.int32)
    Kernel(MOODY).run(x=x, mood=0, global_size=1)
    with refusal(status="crashed"):
        Kernel(MOODY).run(x=inplace(x), mood=1, global_size=1)
    with refusal(status="timed-out"):
        Kernel(MOODY, timeout=3).run(x=inplace(x), mood=2, global_size=1)
    assert x.tolist() == [0, 0]
    assert Kernel(MOODY).run(x=x, mood=0, global_size=1)["x"].tolist() == [1, 0]


def test_other_threads_go_on_and_ctrl_c_stops_a_hang():
    python = start_python(f"""
import signal, threading, time
signal.signal(signal.SIGINT, signal.default_int_handler)
moody = kernlathe.Kernel({MOODY!r}, timeout=3600)
given = dict(x=np.zeros(2, np.int32), global_size=1)
moody.run(mood=0, **given)
threading.Timer(1, print, ["waiting"]).start()
try:
    moody.run(mood=2, **given)
except KeyboardInterrupt:
    print(moody.run(mood=0, **given)["x"])""")
    assert python.stdout.readline() == "waiting\n"
    python.send_signal(signal.SIGINT)
    assert (python.communicate()[0], python.returncode) == ("[1 0]\n", 0)


def test_threads_may_share_a_kernel():
    twice = Kernel(TWICE)
    with ThreadPoolExecutor(4) as pool:
        for n, result in enumerate(pool.map(lambda n: twice.run(x=floats(50_000) + n), range(40))):
            assert_same(result["x"], 2 * (floats(50_000) + n))


def test_a_forked_process_has_helpers_of_its_own():
    python = start_python(f"""
import multiprocessing
twice = kernlathe.Kernel({TWICE!r})
def work(n):
    return float(twice.run(x=np.full(1000, n, np.float32))["x"].mean())
work(0)
with multiprocessing.get_context("fork").Pool(2) as pool:
    print(pool.map(work, range(6)), work(6))""")
    assert python.communicate()[0] == "[0.0, 2.0, 4.0, 6.0, 8.0, 10.0] 12.0\n"


def test_a_program_may_end_while_a_thread_of_it_waits():
    python = start_python(f"""
import threading, time
moody = kernlathe.Kernel({MOODY!r})
given = dict(x=np.zeros(2, np.int32), global_size=1, mood=2)
threading.Thread(target=moody.run, kwargs=given, daemon=True).start()
class Slow:
    def __del__(self, sleep=time.sleep):
        sleep(0.2)
slow = Slow()
time.sleep(0.5)""")
    assert (python.communicate()[0], python.returncode) == ("", 0)
