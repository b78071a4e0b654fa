"""`df.write.format("dl4j")`: tasks write to a hidden folder, and the driver moves in what has succeeded."""

from __future__ import annotations

import logging
import re
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
from pyspark.sql.datasource import DataSourceArrowWriter, WriterCommitMessage
from pyspark.sql.types import StructType

from nd4py._arrays import Array
from nd4py._datasets import DataSet, Examples
from nd4py._errors import ArgumentError, MalformedError, MismatchError
from nd4py._files import tensors
from nd4py._options import SaveOptions
from nd4py.spark._examples import ExampleColumns
from nd4py.spark._options import Options
from nd4py.spark._reading import FILE_COLUMN
from nd4py.spark._store import Location
from nd4py.spark._survey import EMPTY, Survey

_LOG = logging.getLogger("nd4py.spark")

_BATCH_SIZE = 32
# The names that `ExistingMiniBatchDataSetIterator` asks for, from 0 and without a gap.
_NAME = "dataset-{}.bin"
_NUMBERED = re.compile(r"dataset-([0-9]+)\.bin")
# On an object store, each move is a request to wait for.
_MOVES_AT_ONCE = 16


@dataclass
class _Attempt(WriterCommitMessage):
    """What one successful attempt at a task has written. Spark hands over one for each partition."""

    folder: Location
    file_count: int = 0
    first: Examples | None = None
    """Its first batch without the rows, which leaves the shapes and types."""


class Writer(DataSourceArrowWriter):
    def __init__(self, schema: StructType, options: Options, overwrites: bool) -> None:
        [self._target, *others] = options.locations()
        if others:
            raise ArgumentError("the format dl4j writes to one path")
        if self._target.is_file():
            raise ArgumentError(f"{self._target}: this is a file, and batches go into a folder")
        self._staging = self._target / f".staging-{uuid.uuid4()}"
        self._is_new = not self._target.exists()
        self._overwrites = overwrites
        self._options = options
        self._batch_size = options.count("batchSize", _BATCH_SIZE)
        self._saving: SaveOptions = {"release": options.text("release"), "dtype": options.text("dtype")}
        # A misspelt release or type should not wait for the first task.
        DataSet([[0.0]], [[0.0]]).to_bytes(**self._saving)

        self._columns = ExampleColumns.of(schema)
        if left_out := [name for name in schema.names if name not in [*self._columns.names, FILE_COLUMN]]:
            _LOG.warning("%s: a data set has no place for the columns %s", self._target, ", ".join(left_out))

    def write(self, iterator: Iterator[Any]) -> WriterCommitMessage:
        attempt = _Attempt(self._staging / str(uuid.uuid4()))
        for rows in _rebatched((batch.select(self._columns.names) for batch in iterator), self._batch_size):
            examples = self._columns.joined(rows)
            if attempt.first is None:
                attempt.first = examples[:0]
                attempt.folder.store.create_dir(attempt.folder.path)
            self._check_alike(attempt.first, examples)
            (attempt.folder / str(attempt.file_count)).write(examples.to_bytes(**self._saving))
            attempt.file_count += 1
        return attempt

    def commit(self, messages: Sequence[WriterCommitMessage | None]) -> None:
        attempts = [message for message in messages if isinstance(message, _Attempt)]
        firsts = [attempt.first for attempt in attempts if attempt.first is not None]
        for examples in firsts[1:]:
            self._check_alike(firsts[0], examples)
        written = [attempt.folder / str(index) for attempt in attempts for index in range(attempt.file_count)]

        self._target.store.create_dir(self._target.path)
        present = [child for child in self._target.children() if child.name != self._staging.name]
        if self._overwrites:
            self._replace(present, written)
        elif written:
            self._check_addition(written[0])
            numbers = [int(match[1]) for child in present if (match := _NUMBERED.fullmatch(child.name))]
            _move_all(written, self._numbered(max(numbers, default=-1) + 1, len(written)))
        self._staging.remove()

    def abort(self, messages: Sequence[WriterCommitMessage | None]) -> None:
        self._staging.remove()
        if self._is_new and not self._target.children():
            self._target.remove()

    def _numbered(self, first: int, count: int) -> list[Location]:
        return [self._target / _NAME.format(number) for number in range(first, first + count)]

    def _replace(self, present: list[Location], written: list[Location]) -> None:
        """The old files go only once the new ones are in place."""
        targets = self._numbered(0, len(written))
        new_names = {target.name for target in targets}
        in_the_way = [child for child in present if child.name in new_names]
        aside = [self._staging / child.name for child in in_the_way]

        _move_all(in_the_way, aside)
        try:
            _move_all(written, targets)
        except BaseException:
            _move_all(aside, in_the_way)
            raise
        _for_each(Location.remove, [child for child in present if child.name not in new_names])

    def _check_addition(self, added: Location) -> None:
        """Fails where appending would leave a folder that cannot be read."""
        try:
            layout = Survey.of(self._options).layout()
        except MalformedError as error:
            if error.code == EMPTY:
                return
            raise
        with added.opened() as source:
            layout.complete("the data frame", tensors(source))

    def _check_alike(self, first: Examples, other: Examples) -> None:
        """Each Arrow batch has been checked alone, which leaves the differences between them."""
        others = other._parts()
        for part, array in first._parts().items():
            column = self._columns.columns.get(part)
            if column is None or column.cell.time_axis is not None or part not in others:
                continue
            if array.shape[1:] != others[part].shape[1:]:
                shapes = f"{_cell_shape(array)} and of {_cell_shape(others[part])}"
                raise MismatchError(f"the column {column.name} is ragged: it has cells of {shapes}", "shape")


def _cell_shape(array: Array) -> list[int]:
    return list(array.shape[1:])


def _move_all(sources: list[Location], targets: list[Location]) -> None:
    """Moves all files or none."""
    try:
        _for_each(Location.move, sources, targets)
    except BaseException:
        for source, target in zip(sources, targets, strict=True):
            if target.exists():
                target.move(source)
        raise


def _for_each(work: Callable[..., None], *arguments: Sequence[Location]) -> None:
    with ThreadPoolExecutor(_MOVES_AT_ONCE) as pool:
        list(pool.map(work, *arguments))


def _rebatched(batches: Iterable[Any], size: int) -> Iterator[Any]:
    """The same rows, `size` at a time. Only the last batch is short."""
    waiting: list[Any] = []
    count = 0
    for batch in batches:
        waiting.append(batch)
        count += batch.num_rows
        if count < size:
            continue

        joined = pa.concat_batches(waiting)
        whole = count - count % size
        yield from (joined.slice(start, size) for start in range(0, whole, size))
        waiting = [joined.slice(whole)]
        count -= whole
    if count:
        yield pa.concat_batches(waiting)
