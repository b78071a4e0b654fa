"""A MultiLayerNetwork or a ComputationGraph."""

from __future__ import annotations

import copy
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from nd4py import _native
from nd4py._arrays import Array
from nd4py._evaluation import Evaluation, Tasks
from nd4py._graph import Graph
from nd4py._inputs import gather, has_files, lend_inputs, lend_labelled, lend_masks
from nd4py._layers import Input, Layer, Outline, parse_outline
from nd4py._normalizers import Normalizer, wrap_normalizer
from nd4py._options import Names, names_of, trust_of
from nd4py._params import Params
from nd4py._session import Session
from nd4py._values import File, Path, Saved, Target, Value, lend

if TYPE_CHECKING:
    import torch
    from typing_extensions import Self, Unpack

    from nd4py._options import InputOptions, LimitOptions, OnnxOptions, OpenOptions, ReadOptions, Shape, TrustOptions

# Each holds a copy of the weights.
_MOST_PREDICTORS = 4


class Model(Value):
    """A MultiLayerNetwork or a ComputationGraph, with everything that its zip holds.

    Saving one that was loaded gives the same entries with the same contents, but for what was changed.
    Any number of threads may predict with it at once.

    Args:
        config: DL4J's `configuration.json`, as text or parsed.
        params: Every parameter by its name, or all as one flat vector.
    """

    def __init__(
        self,
        config: str | Mapping[str, Any],
        params: Mapping[str, ArrayLike] | ArrayLike,
        **options: Unpack[TrustOptions],
    ) -> None:
        text = config if isinstance(config, str) else json.dumps(config, indent=2)
        self._adopt(_native.Model(text, lend(params), dict(options)), options)

    @classmethod
    def load(cls, source: File, written_by: str | None = None, **options: Unpack[OpenOptions]) -> Self:
        """Loads a model zip from a path, bytes or a binary file, or the newest one in a folder of checkpoints.

        A SameDiff file or an ONNX file gives a `Graph`, which predicts in the same way.

        Args:
            written_by: The DL4J release that wrote it, for the rare model whose results depend on that.
            options: Those of `nd4py.load`, such as `salvage=True` for a zip that was cut off.
                `updater=False` leaves out the updater's state, which only further training in DL4J needs.
        """
        read: ReadOptions = {"written_by": written_by, **options}
        native = _native.load(lend(source), "model" if options.get("updater", True) else "lean-model", dict(read))
        if isinstance(native, _native.Graph):
            return Graph._wrap(native, read)  # type: ignore[return-value]
        return cls._wrap(native, read)

    @classmethod
    def from_onnx(
        cls,
        source: File,
        *,
        input_shape: Shape | Sequence[Shape] | None = None,
        release: str | None = None,
        **options: Unpack[LimitOptions],
    ) -> Self:
        """A model of DL4J's built-in layers that computes what an ONNX graph does. Both are run to prove it.

        Args:
            source: A path, or if the graph has no external data, also bytes or a binary file.
            input_shape: A shape such as `(None, 3, 224, 224)`, or one for each input, to fix symbolic sides.
            release: The DL4J release that `save` will be given, if it is not the newest.

        Raises:
            UnsupportedError: It names every node that DL4J's layers cannot express.
        """
        native = _native.import_onnx(lend(source), {"input_shape": input_shape, "release": release, **options})
        return cls._wrap(native, {"max": options.get("max")})

    @classmethod
    def _wrap(cls, native: _native.Model, options: TrustOptions | None = None) -> Self:
        model = cls.__new__(cls)
        model._adopt(native, options or {})
        return model

    def _adopt(self, native: _native.Model, options: TrustOptions) -> None:
        self._native = native
        self._trust = trust_of(options)
        self._predictors: dict[object, _native.Predictor] = {}

    def _lend(self) -> _native.Model:
        return self._native

    @contextmanager
    def _editing(self) -> Iterator[_native.Model]:
        """The Rust object, for a change that predictions must follow."""
        # Predictors share the weights, which would then be copied. Another thread may make one meanwhile.
        self._predictors = {}
        try:
            yield self._native
        finally:
            self._predictors = {}

    @cached_property
    def _outline(self) -> Outline:
        return parse_outline(self._native.outline())

    @property
    def network(self) -> str:
        """`MultiLayerNetwork` or `ComputationGraph`."""
        return self._outline.network

    @property
    def written_by(self) -> str:
        """The DL4J releases that may have written it, such as `1.0.0-M2 to 1.0.0-M2.1`."""
        return self._outline.written_by

    @property
    def inputs(self) -> tuple[Input, ...]:
        """The inputs, in the order in which `predict` takes them."""
        return self._outline.inputs

    @property
    def outputs(self) -> tuple[str, ...]:
        """The names of the layers whose results `predict` returns."""
        return self._outline.outputs

    @property
    def layers(self) -> tuple[Layer, ...]:
        """The layers, and a graph's other vertices, in the order in which they run."""
        return self._outline.layers

    @property
    def config(self) -> dict[str, Any]:
        """A parsed copy of DL4J's `configuration.json`. `Model(config, params)` makes a model of a changed one."""
        config: dict[str, Any] = json.loads(self._native.json().removeprefix("\ufeff"), strict=False)
        return config

    @property
    def dtype(self) -> str:
        """The name of the parameters' element type."""
        return self._native.dtype()

    def astype(self, dtype: DTypeLike) -> Self:
        """A copy whose parameters and updater state are of another float type. Saving warns if that rounded any."""
        native = self._native.copy()
        native.cast({"dtype": dtype})
        return self._wrap(native, self._trust)

    @property
    def params(self) -> Params:
        """The parameters by name, for reading and for assigning to."""
        return Params(self._outline.parameters, self._native.param, self._set_params)

    def _set_params(self, params: Mapping[str, ArrayLike] | ArrayLike) -> None:
        with self._editing() as native:
            native.set_params(lend(params))

    @property
    def flat_params(self) -> Array:
        """All parameters as one read-only vector, as DL4J's `params()` has them. It can be assigned to."""
        return self._native.flat_params()

    @flat_params.setter
    def flat_params(self, values: ArrayLike) -> None:
        self._set_params(values)

    @property
    def updater_state(self) -> dict[str, Array] | None:
        """A copy of the updater's state, by names such as `0_W/m`, or `None` if the zip has none.

        Assign all its parts, one flat vector, or `None` to leave out what only further training needs.
        """
        return self._native.updater_state()

    @updater_state.setter
    def updater_state(self, state: Mapping[str, ArrayLike] | ArrayLike | None) -> None:
        self._native.set_updater_state(lend(state))

    @property
    def normalizer(self) -> Normalizer | None:
        """A copy of the normalizer that `predict` applies, or `None` if the zip has none. It can be assigned to."""
        native = self._native.normalizer()
        return None if native is None else wrap_normalizer(native, self._trust["written_by"])

    @normalizer.setter
    def normalizer(self, normalizer: Normalizer | None) -> None:
        if normalizer is not None and not isinstance(normalizer, Normalizer):
            raise TypeError(f"expected a normalizer of nd4py or None, not {type(normalizer).__name__}")
        with self._editing() as native:
            native.set_normalizer(None if normalizer is None else normalizer._lend())

    @property
    def class_names(self) -> list[str] | None:
        """The names of the classes, if the zip has an entry with a list of them."""
        return self._native.class_names()

    @property
    def entries(self) -> list[str]:
        """The names of the zip's entries. `addObjectToFile` puts its own under `objects/`."""
        return self._native.entry_names()

    def read_entry(self, name: str) -> bytes:
        """The bytes of one of the zip's entries."""
        return self._native.entry(name)

    def remove_entry(self, name: str) -> None:
        """Leaves an entry out of the zip from now on."""
        with self._editing() as native:
            native.remove_entry(name)

    def predict(
        self,
        *inputs: Any,
        masks: Any = None,
        layers: Names | None = None,
        normalize: bool = True,
        threads: int | None = None,
        **options: Unpack[InputOptions],
    ) -> Any:
        """What DL4J's `output()` gives, as float32: an array, or a tuple of them for several outputs.

        The first call prepares the weights, and later ones reuse them.

        Args:
            inputs: An array for each input, with the batch first. They may also come in one list, in a dict by name,
                or as a data set, whose masks are then used. Files and folders, pictures too, are taken as `nd predict` takes them.
            masks: The mask of the only input, or a list with a mask or `None` for each input, or a dict by name.
                That of sequences is `[batch, time]`, with 1 for a step and 0 for padding.
            layers: The names of the layers whose activations to give, in place of the outputs.
            normalize: Whether the model's normalizer is applied, if it has one.
            threads: The most threads to use. By default all models share one for each core.
            options: The other flags of `nd predict`, such as `image_size`, `rgb`, `columns` and `normalizer`.
        """
        if len(inputs) == 1 and type(inputs[0]) is np.ndarray and masks is None and not options:
            return self._predictor(layers, normalize, threads).predict(inputs)

        batch = gather(inputs, masks, self.inputs)
        if not options and not has_files(batch):
            return self._predictor(layers, normalize, threads).predict(*batch)
        settings = {"layers": layers, "normalize": normalize, "threads": threads, **options}
        return _native.predict_files(
            self._native, lend_inputs(inputs, self.inputs), lend_masks(masks, self.inputs), settings
        )

    def evaluate(
        self,
        data: Any,
        y: Any = None,
        *,
        task: Tasks | None = None,
        labels: Sequence[str] | Path | None = None,
        normalize: bool = True,
        threads: int | None = None,
        **options: Unpack[InputOptions],
    ) -> Evaluation:
        """Scores the model on labelled data, a batch at a time, as `nd evaluate` does. Masks count.

        Args:
            data: A data set or its file, a folder of batches, a folder with a subfolder of pictures for each class,
                a table with `label_column`, or a list of these. With `y`, it is the inputs, as for `predict`.
            y: The labels in their own units, or the numbers of the classes; for several outputs, a list of them.
            task: What to score the model as, or each of its outputs. By default its loss tells.
            labels: The names of the classes in the model's order, or a file of them. By default those in the zip.
            options: As for `predict`.
        """
        sources = lend_labelled(data, y, self.inputs, len(self.outputs))
        settings = {"task": task, "labels": labels, "normalize": normalize, "threads": threads, **options}
        return Evaluation(_native.evaluate(self._native, sources, settings))

    def start_evaluation(self, *, task: Tasks | None = None, labels: Sequence[str] | Path | None = None) -> Evaluation:
        """An evaluation without data, to `add` predictions to. The arguments are those of `evaluate`."""
        return Evaluation(_native.Evaluation(self._native, {"task": task, "labels": labels}))

    def session(self, *, layers: Names | None = None, normalize: bool = True, threads: int | None = None) -> Session:
        """Starts to run the model step by step, from a state of zeros. The arguments are those of `predict`.

        Raises:
            UnsupportedError: If a layer needs the whole sequence, as a bidirectional one does.
        """
        names = names_of(layers)
        restart = partial(copy.copy(self).session, layers=names, normalize=normalize, threads=threads)
        return Session(self._predictor(names, normalize, threads).session(), self.inputs, restart)

    def _predictor(self, layers: Names | None, normalize: bool, threads: int | None) -> _native.Predictor:
        names = names_of(layers)
        key = (names, normalize, threads)
        # A change of the model puts another dict there, so that a predictor from before it is not kept.
        predictors = self._predictors
        predictor = predictors.get(key)
        if predictor is None:
            if len(predictors) >= _MOST_PREDICTORS:
                predictors.clear()
            predictor = _native.Predictor(self._native, {"layers": names, "normalize": normalize, "threads": threads})
            predictors[key] = predictor
        return predictor

    @overload
    def to_onnx(self, target: None = None, **options: Unpack[OnnxOptions]) -> bytes: ...
    @overload
    def to_onnx(self, target: Target, **options: Unpack[OnnxOptions]) -> Saved: ...
    def to_onnx(self, target: Target | None = None, **options: Unpack[OnnxOptions]) -> bytes | Saved:
        """Writes an ONNX graph that takes and returns what `predict` does, or without a target, returns its bytes.

        Args:
            normalize: Whether the normalizer is part of the graph.
            input_shape: A shape such as `(None, 3, 224, 224)`, or one for each input. `None` stays symbolic.
            external_data: Puts the weights in a second file, as for any model over 2 GiB.
            layers: The layers whose activations are the outputs, in place of the model's.
            masks: Has the graph take the masks of padded sequences as further inputs.
            state: Has the graph take and give the state of the recurrent layers, to go step by step.
        """
        return self.to_bytes("onnx", **options) if target is None else self.save(target, "onnx", **options)

    def to_torch(self, *, normalize: bool = True, dtype: torch.dtype | None = None) -> torch.nn.ModuleDict:
        """A PyTorch module in eval mode, which takes and returns the arrays that `predict` does, as tensors.

        It has copies of the weights, and its layers have DL4J's names: `module["conv1"]`, or `module["0"]` in a chain.

        Args:
            normalize: Whether the normalizer is part of the module.
            dtype: One of PyTorch's float types, in place of float32.

        Raises:
            UnsupportedError: It names every layer that has no form in PyTorch.
        """
        from nd4py import _torch

        return _torch.to_torch(self._native, self.params, normalize=normalize, dtype=dtype)

    def update_from_torch(self, module: torch.nn.Module) -> None:
        """Takes back the weights and statistics of a module that `to_torch` gave, from any device.

        Values that the module has not changed keep their bits. The updater's state stays as it is.

        Raises:
            MismatchError: If the module has other tensors than the model. Nothing is changed then.
        """
        from nd4py import _torch

        self.params.update(_torch.changed_params(self._native, self.params, module))

    def __copy__(self) -> Self:
        return self._wrap(self._native.copy(), self._trust)

    def __deepcopy__(self, memo: object) -> Self:
        return self.__copy__()

    def __getstate__(self) -> tuple[bytes, TrustOptions]:
        return _native.dump(self._native), self._trust

    def __setstate__(self, state: tuple[bytes, TrustOptions]) -> None:
        zip_bytes, options = state
        self._adopt(_native.restore(zip_bytes, dict(options)), options)

    def __repr__(self) -> str:
        inputs = ", ".join(f"{input.name}{'' if input.shape is None else list(input.shape)}" for input in self.inputs)
        return (
            f"<Model {self.network}: {inputs} -> {len(self.layers)} layers, "
            f"{self.flat_params.size:,} {self.dtype} parameters, written by DL4J {self.written_by}>"
        )
