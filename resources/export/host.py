import math
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Iterator, Optional, Sequence

import numpy as np
import pyopencl as cl

FOLDER = Path(__file__).resolve().parent / "data"


@dataclass
class Data:
    """Rows of elements, each padded to `pitch` bytes."""

    element_bytes: int
    width: int
    height: int
    depth: int
    pitch: int
    first: Any = None  # What it starts from.
    buffer: Any = None

    @property
    def size(self) -> int:
        return self.pitch * self.height * self.depth

    def offset_of(self, index: int) -> int:
        return int(index) // self.width * self.pitch + int(index) % self.width * self.element_bytes

    def numbers(self, contents: np.ndarray, kind: Any, offset: int, lanes: int = 1) -> np.ndarray:
        """A view of the numbers at that offset of each element."""
        shape = (self.height * self.depth, self.width, lanes)
        return np.ndarray(shape, kind, contents, offset, (self.pitch, self.element_bytes, np.dtype(kind).itemsize))


@dataclass
class Image:
    """An argument that shows data as an image object. That is always RGBA, which every device has."""

    data: Data
    kind: int
    sample: int
    lanes: int
    opaque: list[int]  # The bytes of the sample that stands for 1.
    swaps_red_and_blue: bool
    is_written: bool

    def samples(self, contents: np.ndarray) -> np.ndarray:
        return self.data.numbers(contents, f"u{len(self.opaque)}", 0, self.lanes)

    @property
    def order(self) -> list[int]:
        return ([2, 1, 0, 3] if self.swaps_red_and_blue else [0, 1, 2, 3])[: self.lanes]

    @property
    def sides(self) -> tuple[int, ...]:
        types = cl.mem_object_type
        count = {types.IMAGE1D: 1, types.IMAGE1D_BUFFER: 1, types.IMAGE1D_ARRAY: 2, types.IMAGE2D: 2}.get(self.kind, 3)
        return (self.data.width, self.data.height, self.data.depth)[:count]


@dataclass
class InBuffer:
    """An argument that passes a struct in a buffer, for a driver that fails on it by value."""

    value: np.ndarray


@dataclass
class Sampler:
    normalized: bool
    address: int
    filter: int


@dataclass
class Piece:
    """A part of data that is done in pieces, in rows or elements. Results in the halo around what is kept are dropped."""

    start: int
    length: int
    kept_start: int
    kept_length: int


def pieces_of(total: int, chunk: int, halo: int) -> Iterator[Piece]:
    for kept in range(0, total, chunk):
        start, end = max(kept - halo, 0), min(kept + chunk, total)
        yield Piece(start, min(end + halo, total) - start, kept, end - kept)


def sizes(*numbers: float) -> tuple[int, ...]:
    return tuple(int(number) for number in numbers)


def group_within(whole: Sequence[int], largest: int) -> tuple[int, ...]:
    """The largest work-group within `largest` that divides the range."""
    return (max(side for side in range(1, largest + 1) if whole[0] % side == 0),) + (1,) * (len(whole) - 1)


def quotient(a: int, b: int) -> int:
    """As in C, towards zero."""
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def remainder(a: int, b: int) -> int:
    return a - quotient(a, b) * b


def ceil_div(a: Any, b: Any) -> Any:
    return float(math.ceil(a / b)) if isinstance(a + b, float) else -(-a // b)


def round_up(a: Any, b: Any) -> Any:
    return ceil_div(a, b) * b


def unsigned(a: int) -> int:
    return a % 2**64


class Host:
    def __init__(
        self, platform: str, device: str, program: str, options: str, buffer_flags: int, context_life: int, enqueues_kernels: bool
    ) -> None:
        """The script's one argument, if any, is part of a platform's or device's name. `context_life` is the commands after
        which the context is renewed, for a driver that would hang; 0 for never. `enqueues_kernels` asks for a default queue on
        the device."""
        devices = {f"{each.name} {found.name}": found for each in cl.get_platforms() for found in each.get_devices()}
        parts = sys.argv[1:2] or [platform, device]
        fitting = [found for name, found in devices.items() if all(part in name for part in parts)]
        if not fitting and (sys.argv[1:] or not devices):
            raise SystemExit("error: there is no such OpenCL device")
        self.device = (fitting or list(devices.values()))[0]
        print(f"On {self.device.name}, driver {self.device.driver_version}", flush=True)
        self.buffer_flags, self.context_life = buffer_flags, context_life
        self.files = {"": (FOLDER / program, options)}
        self.enqueues_kernels = enqueues_kernels
        self.all: list[Data] = []
        self.kernel_seconds = 0.0
        self.is_wrong = False
        self.open()

    def open(self) -> None:
        self.programs: dict[str, Any] = {}
        self.queue = self.device_queue = self.context = None
        self.context = cl.Context([self.device])
        self.queue = cl.CommandQueue(self.context)
        if self.enqueues_kernels:
            kinds = cl.command_queue_properties
            on_device = kinds.ON_DEVICE | kinds.ON_DEVICE_DEFAULT | kinds.OUT_OF_ORDER_EXEC_MODE_ENABLE
            properties = [cl.queue_properties.PROPERTIES, on_device, cl.queue_properties.SIZE, self.device.queue_on_device_max_size]
            self.device_queue = cl.CommandQueue(self.context, self.device, properties)
        self.commands = 0
        self.programs = {name: self.build(*each) for name, each in self.files.items()}

    def build(self, file: Path, options: str) -> Any:
        code = file.read_bytes()
        program = cl.Program(self.context, [self.device], [code]) if file.suffix == ".bc" else cl.Program(self.context, code)
        return program.build(options, cache_dir=False)

    def add_program(self, name: str, file: str, options: str) -> None:
        """Its kernels are launched as NAME.KERNEL."""
        self.files[name] = (FOLDER / file, options)
        self.programs[name] = self.build(*self.files[name])

    def allocate(self, data: Data) -> Data:
        data.buffer = cl.Buffer(self.context, cl.mem_flags.READ_WRITE | self.buffer_flags, data.size)
        return data

    def upload(self, data: Data, contents: np.ndarray) -> None:
        self.commands += 1
        cl.enqueue_copy(self.queue, data.buffer, contents)

    def download(self, data: Data) -> np.ndarray:
        self.commands += 1
        contents = np.empty(data.size, np.uint8)
        cl.enqueue_copy(self.queue, contents, data.buffer)
        return contents

    def data(self, layout: Sequence[int], file: Optional[str] = None) -> Data:
        """Without a file, it starts as zeros."""
        made = self.allocate(Data(*layout))
        made.first = np.fromfile(FOLDER / file, np.uint8) if file else np.zeros(made.size, np.uint8)
        if made.first.size != made.size:
            raise SystemExit(f"error: {file} has the wrong size")
        self.all.append(made)
        self.reset(made)
        return made

    def reset(self, data: Data) -> None:
        self.upload(data, data.first)

    def copy(self, source: Data, target: Data) -> None:
        cl.enqueue_copy(self.queue, target.buffer, source.buffer)

    def write(self, data: Data, index: int, offset: int, value: Any) -> None:
        cl.enqueue_copy(self.queue, data.buffer, value.tobytes(), device_offset=data.offset_of(index) + offset)

    def tail(self, data: Data, start: int) -> Any:
        """The data from that byte on."""
        return data.buffer.get_sub_region(int(start), data.size - int(start))

    def read(self, kind: Any, data: Data, index: int, offset: int) -> Any:
        value = np.empty(1, kind)
        cl.enqueue_copy(self.queue, value, data.buffer, device_offset=data.offset_of(index) + offset)
        return value[0].item()

    def load_image(self, image: Image) -> Any:
        samples = image.samples(self.download(image.data))
        pixels = np.zeros(samples.shape[:2] + (4,), samples.dtype)
        pixels[..., 3] = int.from_bytes(bytes(image.opaque), sys.byteorder)
        pixels[..., image.order] = samples
        flags, form = cl.mem_flags, cl.ImageFormat(cl.channel_order.RGBA, image.sample)
        access = flags.READ_WRITE if image.is_written else flags.READ_ONLY
        if image.kind == cl.mem_object_type.IMAGE1D_BUFFER:
            backing = cl.Buffer(self.context, flags.COPY_HOST_PTR, hostbuf=pixels)
            return cl.Image(self.context, access, form, image.sides, buffer=backing)
        is_array = image.kind in (cl.mem_object_type.IMAGE1D_ARRAY, cl.mem_object_type.IMAGE2D_ARRAY)
        return cl.Image(self.context, access | flags.COPY_HOST_PTR, form, image.sides, hostbuf=pixels, is_array=is_array)

    def unload_image(self, image: Image, shown: Any) -> None:
        contents = self.download(image.data)
        samples = image.samples(contents)
        pixels = np.empty(samples.shape[:2] + (4,), samples.dtype)
        cl.enqueue_copy(self.queue, pixels, shown, origin=(0,) * len(image.sides), region=image.sides)
        samples[...] = pixels[..., image.order]
        self.upload(image.data, contents)

    def passed(self, argument: Any) -> Any:
        if isinstance(argument, Data):
            return argument.buffer
        if isinstance(argument, Image):
            return self.load_image(argument)
        if isinstance(argument, InBuffer):
            return cl.Buffer(self.context, cl.mem_flags.READ_ONLY | cl.mem_flags.COPY_HOST_PTR, hostbuf=argument.value.tobytes())
        if isinstance(argument, Sampler):
            return cl.Sampler(self.context, argument.normalized, argument.address, argument.filter)
        return argument.tobytes() if isinstance(argument, (np.ndarray, np.generic)) else argument

    def launch(self, name: str, whole: Sequence[int], local: Sequence[int], offset: Sequence[int], *arguments: Any) -> None:
        """An empty `local` is the driver's choice."""
        program, _, own = name.rpartition(".")
        kernel = cl.Kernel(self.programs[program], own)
        held = [self.passed(argument) for argument in arguments]
        for index, value in enumerate(held):
            kernel.set_arg(index, value)
        start = time.perf_counter()
        cl.enqueue_nd_range_kernel(self.queue, kernel, whole, local or None, offset or None)
        self.queue.finish()
        self.kernel_seconds += time.perf_counter() - start
        self.commands += 1
        for argument, value in zip(arguments, held):
            if isinstance(argument, Image) and argument.is_written:
                self.unload_image(argument, value)

    def renew_if_old(self) -> None:
        """Called between launches."""
        if self.context_life == 0 or self.commands < self.context_life:
            return
        contents = [self.download(data) for data in self.all]
        for data in self.all:
            data.buffer = None
        self.open()
        for data, each in zip(self.all, contents):
            self.upload(self.allocate(data), each)

    def cut(self, whole: Data, piece: Piece, by_rows: bool) -> Data:
        each = whole.element_bytes
        part = self.allocate(Data(each, whole.width, piece.length, 1, whole.pitch) if by_rows else Data(each, piece.length, 1, 1, piece.length * each))
        cl.enqueue_copy(self.queue, part.buffer, whole.buffer, src_offset=part.size // piece.length * piece.start, byte_count=part.size)
        return part

    def paste(self, part: Data, piece: Piece, whole: Data) -> None:
        unit = part.size // piece.length
        skipped, kept = unit * (piece.kept_start - piece.start), unit * piece.kept_length
        cl.enqueue_copy(self.queue, whole.buffer, part.buffer, src_offset=skipped, dest_offset=unit * piece.kept_start, byte_count=kept)

    def save(self, data: Data, file: str) -> None:
        """Writes the rows, without their padding, to a file in the current folder."""
        data.numbers(self.download(data), np.uint8, 0, data.element_bytes).tofile(file)
        print(f"Wrote {file}")

    def expect(self, kind: Any, data: Data, file: str, offsets: Sequence[int], absolute: float, relative: float, ulps: float) -> None:
        """Compares the numbers at those offsets of each element. One is right if it meets any of the bounds."""
        contents = (self.download(data), np.fromfile(FOLDER / file, np.uint8))
        for offset in offsets:
            actual, wanted = (data.numbers(each, kind, offset).ravel() for each in contents)
            with np.errstate(all="ignore"):
                error = abs(actual.astype(np.longdouble) - wanted)
                ulp = np.spacing(abs(wanted)) if wanted.dtype.kind == "f" else 1
                is_near = (error <= absolute) | (error <= relative * abs(wanted.astype(np.longdouble))) | (error <= ulps * ulp)
            wrong = np.flatnonzero((actual != wanted) & ~(np.isnan(actual) & np.isnan(wanted)) & ~(np.isfinite(error) & is_near))
            if wrong.size > 0:
                return self.fail(f"element {wrong[0]} has {actual[wrong[0]]}, and {file} has {wanted[wrong[0]]}")

    def fail(self, why: str) -> None:
        print(f"Wrong: {why}")
        self.is_wrong = True

    def finish(self) -> int:
        """Returns the exit code."""
        print(f"The kernels took {self.kernel_seconds * 1000:.3f} ms by the host's clock.")
        return int(self.is_wrong)
