"""Between Arrow's columns and NumPy's arrays, without a Python object for any row."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nd4py._arrays import Array
from nd4py._errors import MismatchError
from nd4py.spark._cell import Cell

_VECTOR_FIELDS = ["type", "size", "indices", "values"]
_SPARSE = 0


@dataclass(frozen=True)
class Column:
    """Which column a tensor comes from, and the form of its cells."""

    name: str
    cell: Cell


@dataclass(frozen=True)
class _Rows:
    """The values of a column, one cell after the other."""

    values: Array
    lengths: Array
    """The number of values in each cell."""
    inner: tuple[int, ...] = ()
    """The sides within the outermost, if the cells are nested arrays."""


def to_lists(array: Array, arrow_type: Any) -> Any:
    """A flat cell for each example."""
    rows = len(array)
    length = array.size // rows if rows else 0
    offsets = pa.array(np.arange(rows + 1, dtype=np.int64) * length, pa.int32())
    values = pa.array(array.reshape(-1)).cast(arrow_type.value_type)
    return pa.ListArray.from_arrays(offsets, values, type=arrow_type)


def alike_rows(columns: Sequence[Column], cells: Sequence[Any]) -> Iterator[tuple[Array, list[Array]]]:
    """The rows whose sequences are equally long, as their numbers and an array for each column.

    Without rows there is no group.
    """
    if len(cells[0]) == 0:
        return
    flattened = [_flatten(column.name, values) for column, values in zip(columns, cells, strict=True)]
    pairs = list(zip(columns, flattened, strict=True))
    ragged = [(column, rows) for column, rows in pairs if rows.lengths.min() != rows.lengths.max()]
    if not ragged:
        count = len(cells[0])
        yield np.arange(count), [_shaped(column, rows, rows.values, count) for column, rows in pairs]
        return

    for column, rows in ragged:
        if column.cell.time_axis is None:
            raise _raggedness(column.name, rows.lengths)
    _, groups = np.unique(np.stack([rows.lengths for _, rows in ragged], axis=1), axis=0, return_inverse=True)
    for group in range(groups.max() + 1):
        numbers = np.flatnonzero(groups == group)
        yield numbers, [_shaped(column, rows, _take(rows, numbers), len(numbers)) for column, rows in pairs]


def _take(rows: _Rows, numbers: Array) -> Array:
    starts = np.cumsum(rows.lengths) - rows.lengths
    taken: Array = rows.values[starts[numbers, None] + np.arange(rows.lengths[numbers[0]])]
    return taken


def _shaped(column: Column, rows: _Rows, values: Array, count: int) -> Array:
    length = values.size // count
    if not rows.inner:
        return values.reshape(count, *column.cell.shape_for(length, column.name))

    shape = [length // max(math.prod(rows.inner), 1), *rows.inner]
    if not column.cell.admits(shape):
        raise MismatchError(f"the column {column.name} has a cell of {shape}, but must have {column.cell}", "shape")
    return values.reshape(count, *shape)


def _flatten(name: str, cells: Any) -> _Rows:
    if cells.null_count:
        raise MismatchError(f"the column {name} has a null; fill it in, or drop its row", "null")

    kind = cells.type
    if pa.types.is_list(kind) or pa.types.is_large_list(kind):
        return _flatten_lists(name, cells)
    if pa.types.is_struct(kind) and [field.name for field in kind] == _VECTOR_FIELDS:
        return _flatten_vectors(cells)
    if pa.types.is_decimal(kind):
        cells = cells.cast(pa.float64())
    elif not (pa.types.is_floating(kind) or pa.types.is_integer(kind) or pa.types.is_boolean(kind)):
        message = f"the column {name} holds {kind}, but must hold numbers, arrays of numbers or vectors"
        raise MismatchError(message, "dtype")
    return _Rows(cells.to_numpy(zero_copy_only=False), np.ones(len(cells), np.int64))


def _flatten_lists(name: str, cells: Any) -> _Rows:
    counts = pc.list_value_length(cells).to_numpy().astype(np.int64)
    if pa.types.is_primitive(cells.type.value_type) or pa.types.is_decimal(cells.type.value_type):
        return _Rows(_flatten(name, cells.flatten()).values, counts)

    within = _flatten(name, cells.flatten())
    length = int(within.lengths.max(initial=0))
    if np.any(within.lengths != length):
        raise _raggedness(name, within.lengths)
    side = length // max(math.prod(within.inner), 1)
    return _Rows(within.values, counts * length, (side, *within.inner))


def _flatten_vectors(vectors: Any) -> _Rows:
    """Spark ML's vectors, of which any may be sparse."""
    kinds, sizes, indices, stored = vectors.flatten()
    values = stored.flatten().to_numpy()
    counts = pc.list_value_length(stored).to_numpy().astype(np.int64)
    is_sparse = kinds.to_numpy() == _SPARSE
    if not is_sparse.any():
        return _Rows(values, counts)

    lengths = np.where(is_sparse, sizes.fill_null(0).to_numpy(), counts)
    places = np.arange(len(values)) - np.repeat(np.cumsum(counts) - counts, counts)
    places[np.repeat(is_sparse, counts)] = indices.filter(pa.array(is_sparse)).flatten().to_numpy()
    dense = np.zeros(lengths.sum(), values.dtype)
    dense[np.repeat(np.cumsum(lengths) - lengths, counts) + places] = values
    return _Rows(dense, lengths)


def _raggedness(name: str, lengths: Array) -> MismatchError:
    message = f"the column {name} is ragged: it has cells of {lengths.min()} and of {lengths.max()} values"
    return MismatchError(message, "shape")
