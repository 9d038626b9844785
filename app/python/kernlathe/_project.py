"""Project files."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

from ._arrays import Arrays
from ._devices import Hosts
from ._errors import bad_input
from ._result import Result
from ._tasks import Tasks
from .lib import _core


class Project(Tasks):
    """A .klathe file, as it is now. Its sources and data files are read again whenever they have changed.

    `device` is an index into `devices()`, or part of a device's or platform's name. `host` names other machines, as
    --host does. `timeout` limits each build and each launch, in seconds. `workarounds` sets ids to "on", "off" or "auto".
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        *,
        device: str | int | None = None,
        host: Hosts = None,
        timeout: float = 60,
        workarounds: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__(device, host, timeout, workarounds)
        self._call = _core.Call.of_file(os.path.join(os.getcwdb(), os.fsencode(path)))

    def _program(self) -> _core.Program:
        return self._workplace.compile(self._call)

    def _bind(
        self, data: Mapping[str, Any] | None = None, params: Mapping[str, Any] | None = None, **unknown: Any
    ) -> tuple[_core.Call, Arrays]:
        if unknown:
            raise TypeError(f"a project takes data and params, not {', '.join(unknown)}")
        arrays = Arrays()
        for name, array in (data or {}).items():
            arrays.add(name, array)
        return self._call.with_data(arrays.given, dict(params or {})), arrays

    def run(
        self,
        data: Mapping[str, Any] | None = None,
        params: Mapping[str, Any] | None = None,
        *,
        outputs: Iterable[str] | None = None,
        frames: int = 1,
    ) -> Result:
        """Runs the steps, with arrays in place of some data and with other values for some parameters.

        The result has the data that `outputs` names, or else all that is written, after `frames` frames. The project's
        expectations are checked only if neither `data` nor `params` is given.
        """
        if frames < 1:
            raise bad_input(f"frames takes a number of at least 1, not {frames}.")
        return self._run(*self._bind(data, params), [outputs] if isinstance(outputs, str) else outputs, frames)
