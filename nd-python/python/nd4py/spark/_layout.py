"""The columns of a folder of batches, which its first file sets and all others must fit."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from nd4py._arrays import Array
from nd4py._errors import MismatchError
from nd4py.spark._cell import Cell

TIME_LAST = 1
"""Where an example has its steps in DL4J's usual layout, `[features, time]`."""


def mask_of(name: str) -> str:
    """`features_mask_1` for `features_1`."""
    role, separator, index = name.partition("_")
    return f"{role}_mask{separator}{index}"


def is_mask(name: str) -> bool:
    return "_mask" in name


@dataclass(frozen=True)
class Layout:
    file: str
    cells: dict[str, Cell]

    @classmethod
    def of(cls, file: str, tensors: list[dict[str, Any]], is_time_first: bool) -> Layout:
        """From the tensors that `inspect` lists. `is_time_first` holds for the sequences that have no mask."""
        stored = {tensor["name"]: Cell(tuple(tensor["shape"][1:]), dtype=tensor["dtype"]) for tensor in tensors}
        cells = dict(stored)
        for name, cell in stored.items():
            if is_mask(name):
                continue
            mask = stored.get(mask_of(name))
            axis = _time_axis(name, cell.shape or (), None if mask is None else mask.shape, is_time_first)
            if axis is None or cell.shape is None:
                continue

            cells[name] = replace(cell, time_axis=axis)
            if mask is None:
                # DL4J writes a mask only for the batches whose sequences differ in length.
                cells[mask_of(name)] = Cell((cell.shape[axis],), 0, "float32", is_implied=True)
            else:
                cells[mask_of(name)] = replace(mask, time_axis=axis if mask.shape == cell.shape else 0)
        return cls(file, cells)

    def complete(self, file: str, arrays: Mapping[str, Array]) -> dict[str, Array]:
        """An array for each column, with ones for a mask that the file lacks. Fails if the file does not fit."""
        required = [name for name in self.cells if not is_mask(name)]
        if not set(required) <= set(arrays) <= set(self.cells):
            stored = [name for name, cell in self.cells.items() if not cell.is_implied]
            raise self._disagreement(file, ", ".join(arrays), ", ".join(stored))

        for name, array in arrays.items():
            cell = self.cells[name]
            if not cell.admits(array.shape[1:]):
                raise self._disagreement(file, f"{name} of the shape {list(array.shape[1:])}", str(cell))
            # NumPy has no bfloat16, and the type of a mask's zeros and ones does not matter.
            if array.dtype.name != str(cell.dtype).replace("bfloat16", "float32") and not is_mask(name):
                raise self._disagreement(file, f"{name} of {array.dtype}", str(cell.dtype))

        masked = [name for name in required if mask_of(name) in self.cells]
        ones = {mask_of(name): self._ones(name, arrays[name]) for name in masked if mask_of(name) not in arrays}
        return {**arrays, **ones}

    def _ones(self, name: str, array: Array) -> Array:
        axis = self.cells[name].time_axis
        steps = 0 if axis is None else array.shape[1 + axis]
        return np.ones((len(array), *self.cells[mask_of(name)].with_steps(steps)), np.int8)

    def _disagreement(self, file: str, found: str, expected: str) -> MismatchError:
        return MismatchError(f"{file} has {found}, but {self.file} has {expected}", "mismatch", file)


def _time_axis(name: str, shape: tuple[int, ...], mask: tuple[int, ...] | None, is_time_first: bool) -> int | None:
    """The axis of an example that counts its steps."""
    # Features of one axis may be the indices for an embedding. On such labels, a mask is one for each output.
    may_be_indices = len(shape) == 1 and name.startswith("features") and shape != (1,)
    if len(shape) != 2 and not may_be_indices:
        return None
    if mask is None or len(mask) != 1:
        usual = None if may_be_indices else TIME_LAST
        return 0 if is_time_first else usual

    fitting = [axis for axis, side in enumerate(shape) if side == mask[0]]
    if not fitting:
        return None
    return fitting[0] if is_time_first else fitting[-1]
