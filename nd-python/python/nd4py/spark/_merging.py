"""Fitting and scoring: each partition gives a partial result, and the driver merges them."""

from __future__ import annotations

import pickle
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Literal, TypeVar

import pyarrow as pa
from numpy.typing import DTypeLike
from pyspark.sql import DataFrame
from pyspark.sql.types import StructType

from nd4py import _native
from nd4py._datasets import DataSet, Examples, MultiDataSet
from nd4py._errors import ArgumentError
from nd4py._evaluation import Evaluation, Tasks
from nd4py._model import Model
from nd4py._normalizers import MinMaxScaler, Standardizer
from nd4py._values import File, Path
from nd4py.spark._cell import Cell
from nd4py.spark._examples import ExampleColumns
from nd4py.spark._shipping import Shipment, model_of, task_threads

_Partial = TypeVar("_Partial")


def fit_normalizer(
    df: DataFrame,
    kind: Literal["standardize", "min-max"] = "standardize",
    *,
    labels: bool = False,
    range: tuple[float, float] | None = None,
    dtype: DTypeLike | None = None,
) -> Standardizer | MinMaxScaler:
    """Fits a normalizer on the columns `features` and `features_mask`, or on `features_0` and so on.

    Args:
        labels: Whether the labels are fitted too.
        range: What `min-max` maps each feature onto. By default 0 to 1.
        dtype: The type of the statistics. By default float64 data gives float64, and all other float32.
    """
    normalizer = _unfitted(kind, range, labels, dtype)
    settings = normalizer.get_params()
    fitter = _native.Fitter({}, settings)

    def fit(batches: Iterable[Examples]) -> dict[str, Any]:
        partial = _native.Fitter({}, settings)
        for examples in batches:
            partial = partial.with_source(examples._lend(), {})
        return partial.state()

    wanted = StructType([field for field in df.schema if labels or not field.name.lower().startswith("label")])
    for state in _by_partition(df, ExampleColumns.of(wanted), fit):
        fitter = fitter.merged(_native.Fitter(state, settings))
    normalizer._finish(fitter, settings)
    return normalizer


def evaluate(
    model: Model | File,
    df: DataFrame,
    *,
    task: Tasks | None = None,
    labels: Sequence[str] | Path | None = None,
    normalize: bool = True,
    written_by: str | None = None,
) -> Evaluation:
    """Scores a model on the columns `features` and `labels` with their masks, or on `features_0` and so on.

    The arguments are those of `Model.evaluate` and `Model.load`.
    """
    loaded = model_of(model, written_by)
    loaded._predictor(None, normalize, None)
    total = loaded.start_evaluation(task=task, labels=labels)
    columns = _fitting(ExampleColumns.of(df.schema), loaded)
    shipment = Shipment.of(loaded)

    def score(batches: Iterable[Examples]) -> Evaluation:
        # Each task has a copy of its own, made before anything was merged.
        for examples in batches:
            results = shipment.model().predict(examples, normalize=normalize, threads=task_threads())
            outputs = results if isinstance(results, tuple) else (results,)
            for index, (output, (truth, mask)) in enumerate(zip(outputs, _labels_of(examples), strict=True)):
                total.add(truth, output, mask, output=index)
        return total

    for partial in _by_partition(df, columns, score):
        total.merge(partial)
    total._native.warn()
    return total


def _unfitted(
    kind: str, range: tuple[float, float] | None, labels: bool, dtype: DTypeLike | None
) -> Standardizer | MinMaxScaler:
    if kind == "min-max":
        return MinMaxScaler(range or (0.0, 1.0), labels=labels, dtype=dtype)
    if kind != "standardize":
        raise ArgumentError(f"kind must be 'standardize' or 'min-max', not {kind!r}")
    if range is not None:
        raise ArgumentError("range is for the kind 'min-max'")
    return Standardizer(labels=labels, dtype=dtype)


def _fitting(columns: ExampleColumns, model: Model) -> ExampleColumns:
    """Gives the model's shapes to the columns that have none of their own."""
    features, labels = columns.parts("features"), columns.parts("labels")
    if (len(features), len(labels)) != (len(model.inputs), len(model.outputs)):
        expected = f"{len(model.inputs)} of features and {len(model.outputs)} of labels"
        raise ArgumentError(f"the model needs {expected}, but the columns are {', '.join(columns.names)}")

    return columns.with_cells(
        {part: Cell.of_sides(input.shape) for part, input in zip(features, model.inputs, strict=True)}
    )


def _labels_of(examples: Examples) -> Iterable[tuple[Any, Any]]:
    """The labels of each output, with their mask."""
    if isinstance(examples, MultiDataSet):
        return zip(examples.labels, examples.labels_masks, strict=True)
    assert isinstance(examples, DataSet)
    return [(examples.labels, examples.labels_mask)]


def _by_partition(
    df: DataFrame, columns: ExampleColumns, work: Callable[[Iterable[Examples]], _Partial]
) -> list[_Partial]:
    """The results keep the partitions' order, so that merging them rounds the same way each time."""

    def run(batches: Iterable[Any]) -> Iterator[Any]:
        partial = work(examples for batch in batches for examples in columns.groups(batch))
        yield pa.record_batch({"partial": [pickle.dumps(partial)]})

    return [pickle.loads(row.partial) for row in df.select(columns.names).mapInArrow(run, "partial binary").collect()]
