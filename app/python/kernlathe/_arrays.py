"""A caller's arrays, on their way into a task and back."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._errors import bad_input


@dataclass(frozen=True)
class Target:
    """An array that a run is to write to."""

    array: NDArray[Any]
    is_read: bool


def inplace(array: NDArray[Any]) -> Target:
    """Lets a run change the array. A run that fails leaves it as it was."""
    return Target(array, True)


def output(array: NDArray[Any]) -> Target:
    """Has a run put its result into the array. The kernel does not get its old contents, but zeros.

    A run that fails may leave part of a result there.
    """
    return Target(array, False)


def is_array(value: object) -> bool:
    """NumPy's numbers are not arrays, but one of its structs is."""
    return isinstance(value, (np.ndarray, np.void, Target))


class Arrays:
    """The arrays of one call. `given` has each in C order, and whether its contents count."""

    def __init__(self) -> None:
        self.given: dict[str, tuple[NDArray[Any], bool]] = {}
        self.targets: dict[str, NDArray[Any]] = {}
        self._copied_inputs: list[Any] = []

    def add(self, name: str, value: Any) -> None:
        array = value.array if isinstance(value, Target) else value
        if not isinstance(array, (np.ndarray, np.void)):
            raise bad_input(f"'{name}' takes a NumPy array, not a {type(array).__name__}.")
        if isinstance(array, np.ma.MaskedArray):
            raise bad_input(f"'{name}' is a masked array, and a kernel cannot see its mask. Give it array.filled().")
        if isinstance(value, Target):
            self._add_target(name, value.array)
        is_read = not isinstance(value, Target) or value.is_read
        self.given[name] = (np.asarray(array, order="C"), is_read)
        if is_read and not array.flags.c_contiguous:
            self._copied_inputs.append(array)

    def _add_target(self, name: str, array: NDArray[Any]) -> None:
        if not array.flags.writeable:
            raise bad_input(f"the array for '{name}' is read-only, so it cannot take the result.")
        for other, taken in self.targets.items():
            if np.shares_memory(array, taken):
                raise bad_input(f"the arrays for '{other}' and '{name}' overlap, so they cannot both take a result.")
        self.targets[name] = array

    def contiguous_targets(self) -> dict[str, NDArray[Any]]:
        """The run sees only a copy of a strided input. So a target that overlaps one gets a stand-in, for a failure to spoil."""
        targets = {name: self.given[name][0] for name in self.targets}
        for name, target in targets.items():
            if any(np.may_share_memory(target, each) for each in self._copied_inputs):
                targets[name] = np.empty_like(target)
        return targets

    def hand_back(self, results: dict[str, NDArray[Any]]) -> None:
        """Puts the caller's own arrays among the results."""
        for name, array in self.targets.items():
            if name not in results:
                raise bad_input(f"'{name}' is passed by value, so it has no result.")
            if not np.may_share_memory(array, results[name]):
                array[...] = results[name]
            results[name] = array
