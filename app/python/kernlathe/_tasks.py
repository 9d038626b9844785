"""The tasks that kernels and projects have in common."""

import json
import operator
import os
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from . import _window
from ._arrays import Arrays
from ._devices import Hosts, connection, hosts_in
from ._errors import Report, bad_input, warn_of
from ._result import Result
from .lib import _core

Index = int | Sequence[int]


def _numbers_in(index: Any, subject: str) -> list[int]:
    numbers = [operator.index(each) for each in (index if np.ndim(index) else [index])]
    if not numbers or min(numbers) < 0:
        raise bad_input(f"{subject} takes whole numbers from 0, not {index}.")
    return numbers


def _report_in(text: str) -> Report:
    report: Report = json.loads(text)
    warn_of(report, 3)
    return report


class Tasks(ABC):
    """Each task takes what `run` takes, after its own options. It returns what its command prints with --json."""

    def __init__(self, device: str | int | None, host: Hosts, timeout: float, workarounds: Mapping[str, str] | None):
        self._where = ("" if device is None else str(device), hosts_in(host))
        self._options = (timeout, dict(workarounds or {}))
        self._made: tuple[int, _core.Workplace] | None = None

    @abstractmethod
    def _bind(self, **given: Any) -> tuple[_core.Call, Arrays]: ...

    @property
    def _workplace(self) -> _core.Workplace:
        # A process that has forked off needs helpers of its own.
        if not self._made or self._made[0] != os.getpid():
            self._made = (os.getpid(), _core.Workplace(connection(*self._where), *self._options))
        return self._made[1]

    @property
    def device(self) -> str:
        """The name of the chosen device."""
        return self._workplace.device

    def _run(self, call: _core.Call, arrays: Arrays, outputs: Iterable[str] | None = None, frames: int = 1) -> Result:
        names = None if outputs is None else set(outputs)
        text, results = self._workplace.run(call, names, arrays.contiguous_targets(), frames)
        arrays.hand_back(results)
        result = Result(results, json.loads(text), call.inferred)
        if result.printed:
            sys.stdout.write(result.printed)
        warn_of(result.report, 3)
        return result

    def dtype(self, name: str) -> np.dtype[Any]:
        """NumPy's dtype for a type of the source, such as a struct or "float4", with the layout it has on the device."""
        return self._program().dtype(name)

    @abstractmethod
    def _program(self) -> _core.Program: ...

    def check(self, /, *, full: bool = False, **given: Any) -> Report:
        """Finds invalid accesses, races, divergent barriers and uninitialised values.

        They are listed under "faults". "complete" says whether all was covered, and "summary" what was not. With
        `full`, every work-group is simulated, however long that takes.
        """
        return _report_in(self._workplace.check(self._bind(**given)[0], full))

    def trace(
        self,
        /,
        *,
        item: Index | None = None,
        element: tuple[str, Index] | None = None,
        first_nan: bool = False,
        launch: int | None = None,
        **given: Any,
    ) -> Report:
        """Records one work-item on the device. "events" has an entry for each line that it ran.

        `item` is its global id, x first. `element=("dst", index)` is the one that last wrote `result["dst"][index]`.
        `first_nan` is the one that made the first NaN or infinity. `launch` is the launch of `item`, counted from 0,
        or the last that counts for `element`.
        """
        if (item is not None) + (element is not None) + first_nan != 1 or (first_nan and launch is not None):
            raise bad_input("trace needs exactly one of item, element and first_nan. The last takes no launch.")
        work_item = None if item is None else _numbers_in(item, "item")
        written = None if element is None else (element[0], _numbers_in(element[1], "element"))
        number = None if launch is None else _numbers_in(launch, "launch")[0]
        return _report_in(self._workplace.trace(self._bind(**given)[0], work_item, written, number))

    def bench(self, /, *, runs: int | None = None, quick: bool = False, **given: Any) -> Report:
        """Times `runs` runs, or a second's worth. `quick` leaves out the device's peak and transfer rates."""
        return _report_in(self._workplace.bench(self._bind(**given)[0], runs, quick))

    def profile(self, /, **given: Any) -> Report:
        """Says where the time goes and why, under "kernels", "lines" and "findings"."""
        return _report_in(self._workplace.profile(self._bind(**given)[0]))

    def tune(
        self, /, *, budget: float = 30, rewrites: bool = True, restart: bool = False, forget: bool = False, **given: Any
    ) -> Report:
        """Searches for `budget` seconds for the fastest rewrites, local sizes and parameters. "gain" is the speed-up.

        Later runs on arrays of the same shapes use the winner, in other processes too. `restart` does not go on with an
        earlier search, and `forget` only drops the winner.
        """
        return _report_in(self._workplace.tune(self._bind(**given)[0], budget, rewrites, restart, forget))

    def compare(
        self,
        /,
        *,
        devices: Sequence[str | int] = (),
        atol: float | None = None,
        rtol: float | None = None,
        ulp: int | None = None,
        **given: Any,
    ) -> Report:
        """Runs on those devices, or on all, and compares their outputs. "status" is "mismatch" if they disagree."""
        bounds = (atol or 0, rtol or 0, ulp or 0)
        if not all(bound >= 0 for bound in bounds):
            raise bad_input("atol, rtol and ulp take numbers of at least 0.")
        tolerance = None if (atol, rtol, ulp) == (None, None, None) else bounds
        wanted = [devices] if isinstance(devices, str) else [str(each) for each in devices]
        return _report_in(self._workplace.compare(self._bind(**given)[0], wanted, tolerance))

    def save(self, folder: str | os.PathLike[str], /, **given: Any) -> Path:
        """Writes a project, with its sources and the arrays, into a new or empty folder. Returns the project's file."""
        return Path(os.fsdecode(self._workplace.save(self._bind(**given)[0], os.fsencode(folder))))

    def open(self, folder: str | os.PathLike[str] | None = None, /, **given: Any) -> Path:
        """Saves as `save` does, and opens the project in the window, which outlives this program.

        Without a folder, the project gets a new one under ~/.local/state/kernlathe/python.
        """
        bound = self._bind(**given)[0]
        _window.check_can_open()
        path = Path(os.fsdecode(self._workplace.save(bound, os.fsencode(folder or _window.new_folder()))))
        _window.show(path)
        return path
