"""Single kernels, with no project file."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ._arrays import Arrays, is_array
from ._devices import Hosts
from ._errors import bad_input
from ._result import Result
from ._tasks import Tasks
from .lib import _core

Size = int | str | Sequence[int | str]


class Kernel(Tasks):
    """A kernel of OpenCL C. `source` is its text, or a Path. `name` is needed if the source has several kernels.

    A define may have a list of numbers: runs use the first, until `tune` has found the best. `include`, `options` and
    `standard` are those of a project's [program]. The other keywords are those of `Project`.
    """

    def __init__(
        self,
        source: str | os.PathLike[str],
        name: str | None = None,
        *,
        defines: Mapping[str, Any] | None = None,
        include: Sequence[str | os.PathLike[str]] = (),
        options: str = "",
        standard: str | None = None,
        device: str | int | None = None,
        host: Hosts = None,
        timeout: float = 60,
        workarounds: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__(device, host, timeout, workarounds)
        text = source if isinstance(source, str) else None
        if text and text.lower().endswith(".cl") and "\n" not in text:
            raise bad_input(f"a str is the source itself. For a file, give pathlib.Path({text!r}).")
        tuned = {key: list(value) for key, value in (defines or {}).items() if isinstance(value, (list, tuple, range))}
        folders = [include] if isinstance(include, (str, os.PathLike)) else include
        program = {
            "defines": {key: value for key, value in (defines or {}).items() if key not in tuned},
            "include": [os.fsencode(Path(folder).absolute()) for folder in folders],
            "options": options,
            "standard": standard,
        }
        path = os.fsencode(Path(source if text is None else "kernel.cl").absolute())
        self._call = _core.Call.of_source(path, text, {key: value for key, value in program.items() if value}, tuned)
        self._is_text = text is not None
        self._compiled = self._workplace.compile(self._call)
        self._signature = self._compiled.kernel(name)
        self.name: str = self._signature.name
        self.parameters: list[str] = self._signature.parameters

    def _program(self) -> _core.Program:
        return self._compiled if self._is_text else self._workplace.compile(self._call)

    def _bind(
        self, /, global_size: Size | None = None, local_size: Size | None = None, **arguments: Any
    ) -> tuple[_core.Call, Arrays]:
        signature = self._signature if self._is_text else self._program().kernel(self.name)
        parameters = signature.parameters
        arrays = Arrays()
        values = {}
        for keyword, value in arguments.items():
            name = keyword if keyword in parameters else keyword.removesuffix("_")
            if name != keyword and name in arguments:
                raise bad_input(f"'{name}' is given twice.")
            if is_array(value):
                arrays.add(name, value)
            else:
                values[name] = value
        step = {key: size for key, size in (("global", global_size), ("local", local_size)) if size is not None}
        return self._call.with_arguments(signature, arrays.given, values, step), arrays

    def run(self, /, *, global_size: Size | None = None, local_size: Size | None = None, **arguments: Any) -> Result:
        """Launches the kernel once, with its arguments by name. The result has each array that the kernel writes.

        Outputs, widths, heights and the range are inferred from the first input, as for a bare file. Sizes have x
        first, unlike NumPy's shapes. Write `in_` for a parameter `in`, and so for any name that cannot be a keyword here.
        """
        return self._run(*self._bind(global_size, local_size, **arguments))
