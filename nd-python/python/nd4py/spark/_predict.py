"""A model as a column expression."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from pyspark.sql import Column as Expression
from pyspark.sql.pandas.functions import arrow_udf
from pyspark.sql.types import ArrayType, DataType, FloatType, StructField, StructType

from nd4py._arrays import Array
from nd4py._errors import ArgumentError, MismatchError
from nd4py._model import Model
from nd4py._options import Names, Shape, names_of
from nd4py._values import File
from nd4py.spark._arrow import Column, alike_rows, to_lists
from nd4py.spark._cell import STEPS, Cell
from nd4py.spark._shipping import Shipment, model_of, task_threads

_FLOATS = pa.list_(pa.float32())


def predict(
    model: Model | File,
    *columns: Expression | str | StructField,
    masks: Expression | str | Sequence[Expression | str | None] | None = None,
    layers: Names | None = None,
    normalize: bool = True,
    input_shape: Shape | Sequence[Shape] | None = None,
    written_by: str | None = None,
) -> Expression:
    """What the model gives for each row: a flat array of floats, or a struct of `output_0`, `output_1` and so on.

    Args:
        model: A `Model`, or its file. Only the driver reads it.
        columns: One for each input, of arrays, vectors or numbers. A flat array gets the shape that the model takes,
            or if the column is given as `df.schema[name]`, the one in its metadata.
        masks: The column of the only input's mask, or a list with a column or `None` for each input.
        layers: The layers whose activations to give, in place of the outputs.
        normalize: Whether the model's normalizer is applied, if it has one.
        input_shape: A shape such as `(None, 3, 224, 224)`, or one for each input, where the model leaves it open.
        written_by: The DL4J release that wrote the file, for the rare model whose results depend on that.
    """
    loaded = model_of(model, written_by)
    names = names_of(layers)
    # What cannot run should say so here, and not in every task.
    loaded._predictor(names, normalize, None)

    listed = [masks] if isinstance(masks, Expression | str) else list(masks or [None] * len(loaded.inputs))
    shapes = _input_shapes(loaded, input_shape)
    for what, given in (("column", columns), ("mask or None", listed), ("shape", shapes)):
        if len(given) != len(loaded.inputs):
            inputs = ", ".join(input.name for input in loaded.inputs)
            raise ArgumentError(f"expected a {what} for each of the model's inputs ({inputs}), but got {len(given)}")

    given_masks = {index: mask for index, mask in enumerate(listed) if mask is not None}
    inputs_read = [_read(column, shape) for column, shape in zip(columns, shapes, strict=True)]
    masks_read = [Column(_label(mask), STEPS) for mask in given_masks.values()]
    fields = _output_fields(loaded, names)
    run = _Run(
        Shipment.of(loaded),
        [*inputs_read, *masks_read],
        list(given_masks),
        [field.name for field in fields],
        names,
        normalize,
    )

    arguments = [column.name if isinstance(column, StructField) else column for column in columns]
    arguments += given_masks.values()
    if len(fields) == 1:
        return _call(run, fields[0].dataType, arguments).alias("output", metadata=fields[0].metadata)
    # Spark refuses a result whose fields have metadata.
    plain = StructType([StructField(field.name, field.dataType) for field in fields])
    return _call(run, plain, arguments).alias("output")


def _call(run: _Run, result_type: DataType, arguments: Sequence[Expression | str]) -> Expression:
    # Spark reads the annotations, and shows the name in its plans.
    def dl4j(*cells: pa.Array) -> pa.Array:
        return run(cells)

    result: Expression = arrow_udf(dl4j, result_type)(*arguments)  # type: ignore[call-overload]
    return result


@dataclass(frozen=True)
class _Run:
    """What a worker does with each Arrow batch."""

    shipment: Shipment
    columns: list[Column]
    """The inputs, and then the masks."""
    masked_inputs: list[int]
    output_names: list[str]
    layers: tuple[str | int, ...] | None
    normalize: bool

    def __call__(self, cells: Sequence[Any]) -> Any:
        numbers = []
        # Without rows, the empty arrays still give the type.
        parts = [[pa.array([], _FLOATS)] for _ in self.output_names]
        for rows, arrays in alike_rows(self.columns, cells):
            numbers.append(rows)
            for part, output in zip(parts, self._outputs(arrays), strict=True):
                part.append(output)

        outputs = [pa.concat_arrays(part) for part in parts]
        if len(numbers) > 1:
            order = np.argsort(np.concatenate(numbers))
            outputs = [output.take(order) for output in outputs]
        return outputs[0] if len(outputs) == 1 else pa.StructArray.from_arrays(outputs, self.output_names)

    def _outputs(self, arrays: list[Array]) -> list[Any]:
        count = len(arrays) - len(self.masked_inputs)
        by_input = dict(zip(self.masked_inputs, arrays[count:], strict=True))
        masks = [by_input.get(index) for index in range(count)] if by_input else None

        model = self.shipment.model()
        results = model.predict(
            *arrays[:count], masks=masks, layers=self.layers, normalize=self.normalize, threads=task_threads()
        )
        outputs = results if isinstance(results, tuple) else (results,)
        if any(len(output) != len(arrays[0]) for output in outputs):
            raise MismatchError("the model does not give one result for each row", "shape")
        return [to_lists(output, _FLOATS) for output in outputs]


def _input_shapes(model: Model, given: Any) -> Sequence[Shape | None]:
    if given is None:
        return [input.shape for input in model.inputs]
    is_one_shape = not any(isinstance(side, Sequence) for side in given)
    return [given] if is_one_shape else list(given)


def _read(column: Expression | str | StructField, shape: Shape | None) -> Column:
    if not isinstance(column, StructField):
        return Column(_label(column), Cell.of_sides(shape))
    own = Cell.of_field(column)
    return Column(column.name, Cell.of_sides(shape) if own.shape is None else own)


def _output_fields(model: Model, layers: tuple[str | int, ...] | None) -> list[StructField]:
    shapes = {layer.name: layer.output_shape for layer in model.layers}
    cells = [Cell.of_sides(shapes.get(str(name))) for name in layers or model.outputs]
    floats = ArrayType(FloatType())
    return [StructField(f"output_{index}", floats, metadata=cell.metadata()) for index, cell in enumerate(cells)]


def _label(column: Expression | str) -> str:
    return column if isinstance(column, str) else str(column).removeprefix("Column<'").removesuffix("'>")
