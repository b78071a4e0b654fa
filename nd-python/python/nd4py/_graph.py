"""A SameDiff graph or an ONNX graph."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, overload

from nd4py import _native
from nd4py._errors import ArgumentError
from nd4py._evaluation import Evaluation, Tasks
from nd4py._inputs import Batch, gather, has_files, lend_labelled
from nd4py._layers import Input
from nd4py._options import Names, names_of, trust_of
from nd4py._values import File, Path, Saved, Target, Value, lend

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack

    from nd4py._options import InputOptions, OnnxOptions, ReadOptions, TrustOptions

# Each holds a copy of the weights.
_MOST_PREDICTORS = 4


class Graph(Value):
    """A SameDiff graph or an ONNX graph. It predicts as a `Model` does, but cannot be changed.

    `nd4py.tensors(graph)` gives its weights, and `nd4py.inspect(graph)` its operations.
    Any number of threads may predict with it at once.
    """

    def __init__(self, source: File, **options: Unpack[ReadOptions]) -> None:
        """Loads a graph from a path, bytes or a binary file."""
        native = _native.load(lend(source), "model", dict(options))
        if not isinstance(native, _native.Graph):
            raise ArgumentError("expected a SameDiff file or an ONNX file, but this is a model zip")
        self._adopt(native, options)

    @classmethod
    def _wrap(cls, native: _native.Graph, options: TrustOptions) -> Self:
        graph = cls.__new__(cls)
        graph._adopt(native, options)
        return graph

    def _adopt(self, native: _native.Graph, options: TrustOptions) -> None:
        self._native = native
        self._trust = trust_of(options)
        self._predictors: dict[object, _native.Predictor] = {}

    def _lend(self) -> _native.Graph:
        return self._native

    @property
    def inputs(self) -> tuple[Input, ...]:
        """The inputs that the outputs depend on, in the order in which `predict` takes them."""
        return _inputs_of(self._predictor(None, None))

    @property
    def outputs(self) -> tuple[str, ...]:
        """The names of the variables that `predict` returns."""
        return tuple(self._predictor(None, None).graph_outputs())

    def predict(
        self,
        *inputs: Any,
        masks: Any = None,
        layers: Names | None = None,
        normalize: bool = True,
        threads: int | None = None,
        **options: Unpack[InputOptions],
    ) -> Any:
        """What the graph gives: an array, or a tuple of them for several outputs. Floats come as float32.

        The arguments are those of `Model.predict`. `layers` names variables, and only the inputs that those depend on
        are taken. Masks are the last inputs, and a graph holds no normalizer.
        """
        predictor = self._predictor(layers, threads)
        wanted = _inputs_of(predictor)
        if len(inputs) == 1 and isinstance(inputs[0], Mapping):
            # As for DL4J, it may hold more than the wanted variables depend on.
            names = {input.name for input in wanted}
            inputs = ({name: value for name, value in inputs[0].items() if name in names},)
        batch = gather(inputs, None, wanted)
        if masks is not None:
            batch = batch._replace(features_masks=masks if isinstance(masks, list | tuple) else [masks])
        batch = Batch([*batch.inputs, *(mask for mask in batch.features_masks or () if mask is not None)])

        if not options and not has_files(batch):
            return predictor.predict(batch.inputs)
        settings = {"layers": layers, "normalize": normalize, "threads": threads, **self._trust, **options}
        return _native.predict_files(self._native, [lend(source) for source in batch.inputs], [], settings)

    def evaluate(
        self,
        data: Any,
        y: Any = None,
        *,
        layers: Names | None = None,
        task: Tasks | None = None,
        labels: Sequence[str] | Path | None = None,
        threads: int | None = None,
        **options: Unpack[InputOptions],
    ) -> Evaluation:
        """Scores the outputs, or the variables that `layers` names. Otherwise as `Model.evaluate`."""
        predictor = self._predictor(layers, threads)
        sources = lend_labelled(data, y, _inputs_of(predictor), len(predictor.graph_outputs()))
        settings = {"layers": layers, "task": task, "labels": labels, "threads": threads, **self._trust, **options}
        return Evaluation(_native.evaluate(self._native, sources, settings))

    def _predictor(self, layers: Names | None, threads: int | None) -> _native.Predictor:
        key = (names_of(layers), threads)
        predictor = self._predictors.get(key)
        if predictor is None:
            if len(self._predictors) >= _MOST_PREDICTORS:
                self._predictors.clear()
            predictor = _native.Predictor.of_graph(self._native, {"layers": key[0], "threads": threads, **self._trust})
            self._predictors[key] = predictor
        return predictor

    @overload
    def to_onnx(self, target: None = None, **options: Unpack[OnnxOptions]) -> bytes: ...
    @overload
    def to_onnx(self, target: Target, **options: Unpack[OnnxOptions]) -> Saved: ...
    def to_onnx(self, target: Target | None = None, **options: Unpack[OnnxOptions]) -> bytes | Saved:
        """Writes an ONNX graph that takes and returns what `predict` does, as `Model.to_onnx` does."""
        return self.to_bytes("onnx", **options) if target is None else self.save(target, "onnx", **options)

    def __getstate__(self) -> tuple[bytes, TrustOptions]:
        return _native.dump(self._native), self._trust

    def __setstate__(self, state: tuple[bytes, TrustOptions]) -> None:
        file, options = state
        self._adopt(_native.load(file, "model", dict(options)), options)

    def __repr__(self) -> str:
        description = _native.inspect(self._native, dict(self._trust))
        return f"<Graph {description['format']}: {len(description['operations'])} operations>"


def _inputs_of(predictor: _native.Predictor) -> tuple[Input, ...]:
    return tuple(Input(name, None if shape is None else tuple(shape)) for name, shape in predictor.inputs())
