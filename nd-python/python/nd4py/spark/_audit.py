"""`validate` on every file of a tree."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.pandas.types import from_arrow_schema

from nd4py import _files
from nd4py._errors import MalformedError
from nd4py._values import Path
from nd4py.spark._store import Location

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from nd4py._options import ReadOptions

_ISSUE = pa.struct([("severity", pa.string()), ("code", pa.string()), ("message", pa.string())])
_REPORT = pa.schema(
    [
        ("path", pa.string()),
        ("size", pa.int64()),
        ("format", pa.string()),
        ("valid", pa.bool_()),
        ("issues", pa.list_(_ISSUE)),
    ]
)


def validate(spark: SparkSession, path: Path, **options: Unpack[ReadOptions]) -> DataFrame:
    """A row for each file below a folder, with its `path`, `size`, `format`, `valid` and `issues`.

    The executors read every value and checksum. A bad file fails nothing: `valid` is then false, or null if the
    file could not be checked. The options are those of `nd4py.validate`.
    """
    root = Location.of(path)
    files = root.files()
    if not files:
        raise MalformedError(f"{root}: the folder is empty", "empty", str(root))

    def check(batches: Iterable[Any]) -> Iterator[Any]:
        for batch in batches:
            reports = [_report(replace(root, **listed), options) for listed in batch.to_pylist()]
            yield pa.RecordBatch.from_pylist(reports, _REPORT)

    listing = pa.table({"path": [file.path for file in files], "size": [file.size for file in files]})
    partitions = min(len(files), int(spark.conf.get("spark.sql.shuffle.partitions") or 1))
    return spark.createDataFrame(listing).repartition(partitions).mapInArrow(check, from_arrow_schema(_REPORT))


def _report(file: Location, options: ReadOptions) -> dict[str, Any]:
    try:
        with file.opened() as source:
            report = _files.validate(source, **options)
    except OSError as error:
        report = {"valid": None, "issues": [{"severity": "error", "code": "io", "message": str(error)}]}
    return {**report, "path": str(file), "size": file.size}
