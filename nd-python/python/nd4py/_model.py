"""A MultiLayerNetwork or a ComputationGraph."""

from __future__ import annotations

import json
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, overload

from numpy.typing import ArrayLike, DTypeLike

from nd4py import _native
from nd4py._arrays import Array
from nd4py._layers import Input, Layer, Outline, parse_outline
from nd4py._normalizers import Normalizer, wrap_normalizer
from nd4py._options import trust_of
from nd4py._params import Params
from nd4py._values import File, Saved, Target, Value, lend

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack

    from nd4py._options import OnnxOptions, ReadOptions, TrustOptions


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
    def load(cls, source: File, written_by: str | None = None, **options: Any) -> Self:
        """Loads a model zip from a path, bytes or a binary file, or the newest one in a folder of checkpoints.

        Args:
            written_by: The DL4J release that wrote it, for the rare model whose results depend on that.
            options: Those of `nd4py.load`, such as `salvage=True` for a zip that was cut off.
        """
        read: ReadOptions = {"written_by": written_by, **options}  # type: ignore[typeddict-item]
        return cls._wrap(_native.load(lend(source), "model", dict(read)), read)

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

    def _edit(self) -> _native.Model:
        """The Rust object, for a change that predictions must follow."""
        self._predictors = {}
        return self._native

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
        self._edit().set_params(lend(params))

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
        self._edit().set_normalizer(None if normalizer is None else normalizer._lend())

    @property
    def entries(self) -> list[str]:
        """The names of the zip's entries. `addObjectToFile` puts its own under `objects/`."""
        return self._native.entry_names()

    def read_entry(self, name: str) -> bytes:
        """The bytes of one of the zip's entries."""
        return self._native.entry(name)

    def remove_entry(self, name: str) -> None:
        """Leaves an entry out of the zip from now on."""
        self._edit().remove_entry(name)

    def predict(self, *inputs: Any, normalize: bool = True, threads: int | None = None) -> Any:
        """What DL4J's `output()` gives, as float32: an array, or a tuple of them for several outputs."""
        key = (normalize, threads)
        predictors = self._predictors
        predictor = predictors.get(key)
        if predictor is None:
            predictor = predictors[key] = _native.Predictor(self._native, {"normalize": normalize, "threads": threads})
        return predictor.predict(inputs)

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
        """
        return self.to_bytes("onnx", **options) if target is None else self.save(target, "onnx", **options)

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
