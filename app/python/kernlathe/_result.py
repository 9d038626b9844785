"""What a run gives back."""

from collections.abc import Iterator, Mapping
from typing import Any

from numpy.typing import NDArray

from ._errors import Report


class Result(Mapping[str, NDArray[Any]]):
    """The data that a run has written, by name.

    `timings` has times in milliseconds, such as "kernel_ms". `workarounds` has the "id" and "reason" of each that was
    used. `printed` is what the kernels printed, and `inferred` what was worked out for a Kernel. `report` has all that
    `kernlathe-cli run --json` prints.
    """

    def __init__(self, arrays: dict[str, NDArray[Any]], report: Report, inferred: list[str]) -> None:
        self._arrays = arrays
        self.report = report
        self.inferred = inferred
        self.timings: dict[str, float] = report["timings"]
        self.workarounds: list[dict[str, str]] = report["workarounds"]
        self.printed: str = report["printed"]

    def __getitem__(self, name: str) -> NDArray[Any]:
        if name not in self._arrays:
            raise KeyError(f"the run has not brought back {name!r}. It has {', '.join(self._arrays) or 'no data'}.")
        return self._arrays[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._arrays)

    def __len__(self) -> int:
        return len(self._arrays)

    def __repr__(self) -> str:
        arrays = ", ".join(f"{name}: {array.dtype} {array.shape}" for name, array in self._arrays.items())
        return f"<Result of {self.timings['total_ms']:.3f} ms on {self.report['device']}; {arrays}>"
