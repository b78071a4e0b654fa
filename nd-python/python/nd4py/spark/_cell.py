"""What one example of a tensor is to Spark: a flat array, with its shape in the column's metadata."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pyspark.sql import types

from nd4py._errors import ArgumentError, MismatchError, UnsupportedError

# Spark has no unsigned integers and no 16-bit floats, so those take the next wider type.
_ELEMENT_TYPES: dict[str, types.DataType] = {
    "bool": types.BooleanType(),
    "int8": types.ByteType(),
    "int16": types.ShortType(),
    "int32": types.IntegerType(),
    "int64": types.LongType(),
    "uint8": types.ShortType(),
    "uint16": types.IntegerType(),
    "uint32": types.LongType(),
    "float16": types.FloatType(),
    "bfloat16": types.FloatType(),
    "float32": types.FloatType(),
    "float64": types.DoubleType(),
}


@dataclass(frozen=True)
class Cell:
    """The form of a column's cells."""

    shape: tuple[int, ...] | None = None
    """Without the batch's axis. `None` leaves it to the cells, which must then all be alike."""
    time_axis: int | None = None
    """The side that may differ from row to row."""
    dtype: str | None = None
    """The element type in the files."""
    is_implied: bool = False
    """It is a mask that stands in for none where it is all ones."""

    @classmethod
    def of_sides(cls, sides: Sequence[int | None] | None) -> Cell:
        """From a model's shape, with the batch first. Of more than one open side, a length tells nothing."""
        if sides is None:
            return cls()
        shape = tuple(-1 if side is None else side for side in sides[1:])
        if shape.count(-1) > 1 or shape == (-1,):
            return cls()
        return cls(shape, shape.index(-1) if -1 in shape else None)

    @classmethod
    def of_field(cls, field: types.StructField) -> Cell:
        metadata = field.metadata or {}
        shape = metadata.get("shape")
        if shape is None:
            return cls()

        is_list = isinstance(shape, list) and all(type(side) is int and side >= -1 for side in shape)
        time_axis = metadata.get("time_axis", shape.index(-1) if is_list and -1 in shape else None)
        if not is_list or shape.count(-1) > 1 or time_axis not in (None, *range(len(shape))):
            message = f"the column {field.name} has the metadata {metadata}, but a shape is a list of sides"
            raise ArgumentError(f"{message}, with -1 for at most one that varies")

        # The column may have been cast since.
        dtype = metadata.get("dtype")
        is_as_read = _ELEMENT_TYPES.get(str(dtype)) == getattr(field.dataType, "elementType", None)
        return cls(tuple(shape), time_axis, dtype if is_as_read else None, bool(metadata.get("implied")))

    def metadata(self) -> dict[str, Any]:
        entries = {
            "shape": None if self.shape is None else list(self.shape),
            "time_axis": self.time_axis,
            "dtype": self.dtype,
            "implied": self.is_implied or None,
        }
        return {key: value for key, value in entries.items() if value is not None}

    def field(self, name: str) -> types.StructField:
        element_type = _ELEMENT_TYPES.get(self.dtype or "float32")
        if element_type is None:
            raise UnsupportedError(f"{name} holds {self.dtype}, for which Spark has no type", "dtype")
        values = types.ArrayType(element_type, containsNull=False)
        return types.StructField(name, values, nullable=False, metadata=self.metadata())

    def with_steps(self, steps: int) -> tuple[int, ...]:
        """The shape of a sequence of this length."""
        return tuple(steps if axis == self.time_axis else side for axis, side in enumerate(self.shape or ()))

    def admits(self, shape: Sequence[int]) -> bool:
        if self.shape is None:
            return True
        if len(shape) != len(self.shape):
            return False
        return tuple(shape) == (self.shape if self.time_axis is None else self.with_steps(shape[self.time_axis]))

    def shape_for(self, length: int, column: str) -> tuple[int, ...]:
        """The shape of a flat cell of this many values."""
        if self.shape is None:
            return (length,)
        shape = self.with_steps(length // max(math.prod(self.with_steps(1)), 1))
        if math.prod(shape) != length:
            message = f"the column {column} has a cell of {length} values, which do not fill the shape {self}"
            raise MismatchError(message, "shape")
        return shape

    def __str__(self) -> str:
        sides = ("time" if axis == self.time_axis else str(side) for axis, side in enumerate(self.shape or ()))
        return f"[{', '.join(sides)}]"


STEPS = Cell((-1,), 0)
"""One number for each step, as in a mask."""
