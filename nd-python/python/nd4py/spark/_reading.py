"""`spark.read.format("dl4j")`: files in partitions, and their rows as Arrow batches."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from pyspark.sql.datasource import DataSourceReader, InputPartition
from pyspark.sql.pandas.types import to_arrow_schema
from pyspark.sql.types import StringType, StructField, StructType

from nd4py._arrays import Array
from nd4py._datasets import Examples
from nd4py._embeddings import Embeddings
from nd4py._errors import ArgumentError, MalformedError, MismatchError
from nd4py._files import inspect, load
from nd4py.spark._arrow import to_lists
from nd4py.spark._cell import Cell
from nd4py.spark._layout import Layout
from nd4py.spark._options import Options
from nd4py.spark._store import Location
from nd4py.spark._survey import VECTORS, Policy, Survey

FILE_COLUMN = "file"

# What opening a file costs, as the bytes that could be read in that time.
_OPENING_BYTES = 32 << 10
_PARTITION_BYTES = 128 << 20
# Spark spends some time on each Arrow batch, and holds a few at once.
_BATCH_BYTES = 2 << 20


class Rows:
    """How the files of one kind become rows."""

    wanted: str
    """What such a file holds, for messages."""

    @staticmethod
    def of(survey: Survey) -> Rows:
        if survey.description["kind"] != VECTORS:
            return _ExampleRows(survey.layout())
        _, dimensions = survey.description["tensors"][0]["shape"]
        return _VectorRows(str(survey.first), dimensions)

    @abstractmethod
    def schema(self) -> StructType: ...

    @abstractmethod
    def columns(self, file: Location, value: object) -> dict[str, Any] | None:
        """An array of NumPy or of Arrow for each column, or `None` if the value is of another kind."""


@dataclass
class _ExampleRows(Rows):
    layout: Layout
    wanted = "data set"

    def schema(self) -> StructType:
        fields = [cell.field(name) for name, cell in self.layout.cells.items()]
        return StructType([*fields, StructField(FILE_COLUMN, StringType(), nullable=False)])

    def columns(self, file: Location, value: object) -> dict[str, Any] | None:
        if not isinstance(value, Examples):
            return None
        arrays = value._parts()
        if not arrays:
            return {}
        if any(array.shape[:1] != (len(value),) for array in arrays.values()):
            shapes = {name: list(array.shape) for name, array in arrays.items()}
            raise MalformedError(f"{file}: its parts count different examples: {shapes}", "shape", str(file))
        return {**self.layout.complete(str(file), arrays), FILE_COLUMN: pa.repeat(str(file), len(value))}


@dataclass
class _VectorRows(Rows):
    first_file: str
    dimensions: int
    wanted = "word vectors"

    def schema(self) -> StructType:
        return StructType([StructField("word", StringType(), nullable=False), Cell((self.dimensions,)).field("vector")])

    def columns(self, file: Location, value: object) -> dict[str, Any] | None:
        if not isinstance(value, Embeddings):
            return None
        if value.dimensions != self.dimensions:
            message = f"{file} has vectors of {value.dimensions} numbers, but {self.first_file} of {self.dimensions}"
            raise MismatchError(message, "mismatch", str(file))
        return {"word": pa.array(value.words, pa.string()), "vector": value.vectors}


class Files(InputPartition):
    value: list[Location]


class Reader(DataSourceReader):
    def __init__(self, survey: Survey, schema: StructType, options: Options) -> None:
        self._rows = Rows.of(survey)
        self._policy: Policy = survey.policy
        self._schema = to_arrow_schema(schema)
        self._partitions = _partition(survey.files, options)

        # A schema of the user's chooses among the columns.
        offered = {field.name: field.dataType.simpleString() for field in self._rows.schema()}
        for field in schema:
            if offered.get(field.name) != field.dataType.simpleString():
                raise ArgumentError(f"{survey.first} has no column {field.simpleString()}, but {offered}")

    def __getstate__(self) -> dict[str, Any]:
        # Every task gets the reader, and needs only its own files.
        return {**vars(self), "_partitions": []}

    def partitions(self) -> list[Files]:
        return self._partitions

    def read(self, partition: InputPartition) -> Iterator[Any]:
        return _joined(batch for file in partition.value for batch in self._batches(file))

    def _batches(self, file: Location) -> Iterator[Any]:
        columns = self._load(file)
        chosen = [columns[name] for name in self._schema.names] if columns else []
        rows = len(chosen[0]) if chosen else 0
        if rows == 0:
            return

        step = max(_BATCH_BYTES * rows // max(sum(column.nbytes for column in chosen), 1), 1)
        for start in range(0, rows, step):
            parts = zip((column[start : start + step] for column in chosen), self._schema.types, strict=True)
            yield pa.RecordBatch.from_arrays([_to_arrow(part, kind) for part, kind in parts], schema=self._schema)

    def _load(self, file: Location) -> dict[str, Any] | None:
        try:
            with file.opened() as source:
                value = load(source)
            columns = self._rows.columns(file, value)
        except MalformedError as error:
            self._policy.judge_damaged(file, error)
            return None

        if columns is None:
            with file.opened() as source:
                kind = inspect(source)["kind"]
            self._policy.judge_other(file, kind, self._rows.wanted)
        return columns


def _to_arrow(column: Array | Any, arrow_type: Any) -> Any:
    return to_lists(column, arrow_type) if isinstance(column, np.ndarray) else column


def _partition(files: list[Location], options: Options) -> list[Files]:
    """Neighbouring files, up to a size that leaves work for every core."""
    total = sum(file.size + _OPENING_BYTES for file in files)
    share = -(-total // options.count("minPartitionNum", 1))
    most = min(share, options.size("maxPartitionBytes", _PARTITION_BYTES))

    partitions: list[Files] = []
    filled = most
    for file in files:
        if filled >= most:
            partitions.append(Files([]))
            filled = 0
        partitions[-1].value.append(file)
        filled += file.size + _OPENING_BYTES
    return partitions


def _joined(batches: Iterable[Any]) -> Iterator[Any]:
    """The same rows, with small batches put together."""
    waiting = []
    size = 0
    for batch in batches:
        waiting.append(batch)
        size += batch.get_total_buffer_size()
        if size >= _BATCH_BYTES:
            yield pa.concat_batches(waiting)
            waiting.clear()
            size = 0
    if waiting:
        yield pa.concat_batches(waiting)
