import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import kernlathe
import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]
CLI = Path(kernlathe.__file__).parent / "bin/kernlathe-cli"
TWICE = "kernel void twice(global float* x) { x[get_global_id(0)] *= 2; }"
LINE = """
    typedef struct { char on; float slope, offset; } Line;
    kernel void apply(global float* x, Line line) {
        size_t i = get_global_id(0);
        x[i] = line.slope * x[i] + line.offset;
    }"""


def floats(*shape):
    return np.arange(np.prod(shape), dtype=np.float32).reshape(shape)


def picture(height, width, channels=3):
    return np.random.default_rng(1).integers(0, 256, (height, width, channels), np.uint8)


def sepia_of(rgb):
    return np.minimum(rgb @ np.array([[0.393, 0.349, 0.272], [0.769, 0.686, 0.534], [0.189, 0.168, 0.131]]), 255)


def assert_same(found, wanted):
    assert (found.dtype, found.shape) == (wanted.dtype, wanted.shape)
    np.testing.assert_array_equal(found, wanted)


@contextmanager
def refusal(*words, status="bad-input"):
    with pytest.raises(kernlathe.Error) as raised:
        yield raised
    assert raised.value.status == status, raised.value
    for word in words:
        assert word in str(raised.value)


def start_python(script):
    prelude = "import kernlathe, numpy as np\n"
    return subprocess.Popen([sys.executable, "-uc", prelude + script], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
