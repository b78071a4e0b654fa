"""The columns of a data frame as data sets."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from pyspark.sql.types import StructType

from nd4py._arrays import Array
from nd4py._datasets import DataSet, Examples, MultiDataSet
from nd4py._errors import ArgumentError, MismatchError
from nd4py.spark._arrow import Column, alike_rows
from nd4py.spark._cell import STEPS, Cell
from nd4py.spark._layout import TIME_LAST, is_mask, mask_of

_PART = re.compile(r"(features|labels)(_mask)?(_(0|[1-9][0-9]*))?")


@dataclass(frozen=True)
class ExampleColumns:
    columns: dict[str, Column]
    """By the name of their part of a data set."""

    @classmethod
    def of(cls, schema: StructType) -> ExampleColumns:
        """Finds the columns by their names. `label` is Spark ML's name for `labels`."""
        columns: dict[str, Column] = {}
        for field in schema:
            part = "labels" if field.name.lower() == "label" else field.name.lower()
            if part in columns:
                raise ArgumentError(f"the columns {columns[part].name} and {field.name} both mean {part}")
            if _PART.fullmatch(part):
                columns[part] = Column(field.name, Cell.of_field(field))

        found = cls(columns)
        if not found.parts("features"):
            raise ArgumentError(f"the data frame has no column features or features_0, only {schema.names}")
        arrays = found.parts("features") + found.parts("labels")
        for part, column in columns.items():
            if part not in [*arrays, *map(mask_of, arrays)]:
                raise ArgumentError(f"the column {column.name} does not go with {', '.join(arrays)}")
        return found.with_cells({})

    def with_cells(self, cells: Mapping[str, Cell]) -> ExampleColumns:
        """Gives these forms to the columns that have none of their own, and theirs to the masks of sequences."""
        columns = dict(self.columns)
        for part, cell in cells.items():
            if columns[part].cell.shape is None:
                columns[part] = replace(columns[part], cell=cell)
        for part in self._sequences(columns):
            mask = columns.get(mask_of(part))
            if mask is not None and mask.cell.shape is None:
                columns[mask_of(part)] = replace(mask, cell=STEPS)
        return ExampleColumns(columns)

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns.values()]

    def parts(self, role: str) -> list[str]:
        """The names of the arrays of features or of labels, in their order."""
        if "features" in self.columns:
            return [role] if role in self.columns else []
        parts: list[str] = []
        while (part := f"{role}_{len(parts)}") in self.columns:
            parts.append(part)
        return parts

    def groups(self, batch: Any) -> Iterator[Examples]:
        """The rows of an Arrow batch, in groups whose sequences are equally long."""
        return (self._assemble(arrays) for _, arrays in self._groups(batch))

    def joined(self, batch: Any) -> Examples:
        """All rows of an Arrow batch in their order, with shorter sequences padded and masked."""
        numbers, groups = zip(*self._groups(batch), strict=True)
        if len(groups) == 1:
            return self._assemble(groups[0])
        return self._assemble({part: _padded(numbers, [group[part] for group in groups]) for part in groups[0]})

    def _groups(self, batch: Any) -> Iterator[tuple[Array, dict[str, Array]]]:
        """All sequences have a mask here."""
        for numbers, values in alike_rows(list(self.columns.values()), [batch.column(name) for name in self.names]):
            arrays = {
                part: _narrowed(self.columns[part], array) for part, array in zip(self.columns, values, strict=True)
            }
            for part, axis in self._sequences(self.columns).items():
                shape = (len(arrays[part]), arrays[part].shape[1 + axis])
                arrays.setdefault(mask_of(part), np.ones(shape, np.float32))
            yield numbers, arrays

    def _assemble(self, arrays: Mapping[str, Array]) -> Examples:
        kept = dict(arrays)
        for part, axis in self._sequences(self.columns).items():
            mask = self.columns.get(mask_of(part))
            is_ours = mask is None or mask.cell.is_implied
            # Along any other axis, a reader can tell the steps only by their mask.
            if is_ours and axis == TIME_LAST and (kept[mask_of(part)] == 1).all():
                del kept[mask_of(part)]

        if "features" in kept:
            return DataSet(kept["features"], kept.get("labels"), kept.get("features_mask"), kept.get("labels_mask"))
        features, labels = self.parts("features"), self.parts("labels")
        return MultiDataSet(
            [kept[part] for part in features],
            [kept[part] for part in labels],
            [kept.get(mask_of(part)) for part in features],
            [kept.get(mask_of(part)) for part in labels],
        )

    @staticmethod
    def _sequences(columns: Mapping[str, Column]) -> dict[str, int]:
        """The parts that have steps, with the axis of those."""
        axes = {part: column.cell.time_axis for part, column in columns.items() if not is_mask(part)}
        return {part: axis for part, axis in axes.items() if axis is not None}


def _padded(numbers: Sequence[Array], groups: Sequence[Array]) -> Array:
    """Each group's rows at their numbers, with zeros up to the largest shape."""
    sides = np.max([group.shape[1:] for group in groups], axis=0)
    whole = np.zeros((sum(map(len, groups)), *sides), groups[0].dtype)
    for rows, group in zip(numbers, groups, strict=True):
        corner = whole[tuple(slice(side) for side in (None, *group.shape[1:]))]
        corner[rows] = group
    return whole


def _narrowed(column: Column, array: Array) -> Array:
    """In the type that the column was read from, where Spark lacks that."""
    dtype = column.cell.dtype
    # NumPy lacks it too.
    if dtype in (None, "bfloat16", array.dtype.name):
        return array
    narrow = array.astype(dtype)
    if not np.array_equal(narrow, array, equal_nan=True):
        raise MismatchError(f"the column {column.name} has a value that is no {dtype}, as its metadata says", "dtype")
    return narrow
