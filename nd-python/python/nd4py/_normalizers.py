"""DL4J's normalizers, as scikit-learn's transformers. scikit-learn itself is not needed."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from nd4py import _native
from nd4py._arrays import Array, prepare
from nd4py._batches import Batches
from nd4py._datasets import Examples
from nd4py._errors import ArgumentError, UnsupportedError
from nd4py._values import File, Source, Value, is_file, lend

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack

    from nd4py._options import ReadOptions

_Examples = TypeVar("_Examples", bound=Examples)


class Normalizer(Value):
    """Any of DL4J's normalizers. Its results equal those of DL4J 1.0.0-M2.1 bit for bit.

    `Standardizer` and `MinMaxScaler` are fitted, and `ImageScaler` needs no fit. This class itself stands for the kinds
    that only come from files, such as a hybrid. Each is a transformer for a scikit-learn `Pipeline`.
    """

    _settings: ClassVar[tuple[str, ...]] = ()
    """The arguments of the constructor, each of which is an attribute."""

    _fitted: _native.Normalizer | None = None
    _written_by: str | None = None

    @classmethod
    def load(cls, source: File, **options: Unpack[ReadOptions]) -> Self:
        """Loads a normalizer, the one in a model zip, or an npz of statistics, as the class that suits its kind."""
        native = _native.load(lend(source), "normalizer", dict(options))
        return cls._require_own(wrap_normalizer(native, options.get("written_by")))

    @classmethod
    def from_statistics(cls, statistics: Mapping[str, ArrayLike], range: tuple[float, float] | None = None) -> Self:
        """The normalizer that has these `statistics`. `range` is the target of any minima and maxima."""
        native = _native.Normalizer.of_statistics(dict(statistics), {"range": range})
        return cls._require_own(wrap_normalizer(native, None))

    @classmethod
    def _require_own(cls, normalizer: Normalizer) -> Self:
        if not isinstance(normalizer, cls):
            raise UnsupportedError(f"expected a {cls.__name__}, but the kind is {normalizer.kind}", "unsupported")
        return normalizer

    def _lend(self) -> _native.Normalizer:
        if self._fitted is None:
            raise ArgumentError(f"this {type(self).__name__} is not fitted yet; call fit() first")
        return self._fitted

    @property
    def kind(self) -> str:
        """`standardize`, `min-max`, `multi-standardize`, `multi-min-max`, `hybrid`, `image`, `vgg16` or `custom`."""
        return self._lend().kind()

    @property
    def statistics(self) -> dict[str, Array]:
        """A copy of the statistics: `features_mean`, `labels_max`, or with several inputs `features_0_std`."""
        return self._lend().statistics()

    def fit(self, X: Source | Batches, y: ArrayLike | None = None) -> Self:
        """Leaves a normalizer that has nothing to learn as it is."""
        return self

    @overload
    def transform(self, X: _Examples) -> _Examples: ...
    @overload
    def transform(self, X: ArrayLike, *, labels: bool = False, copy: bool = True) -> Array: ...
    def transform(self, X: Examples | ArrayLike, *, labels: bool = False, copy: bool = True) -> Examples | Array:
        """A normalized copy of an array, whose axis 1 holds the features, or of a data set. Integers become float32.

        A data set's labels are normalized if they were fitted, and the steps that its masks leave out become 0.

        Args:
            labels: The array holds labels or predictions, and not features.
            copy: With `False`, an array of float32 or float64 is changed in place, if it is writable and contiguous.
        """
        return self._apply(X, reverts=False, labels=labels, copy=copy)

    @overload
    def inverse_transform(self, X: _Examples) -> _Examples: ...
    @overload
    def inverse_transform(self, X: ArrayLike, *, labels: bool = False, copy: bool = True) -> Array: ...
    def inverse_transform(
        self, X: Examples | ArrayLike, *, labels: bool = False, copy: bool = True
    ) -> Examples | Array:
        """Undoes `transform`, up to rounding."""
        return self._apply(X, reverts=True, labels=labels, copy=copy)

    @overload
    def fit_transform(self, X: _Examples, y: None = None) -> _Examples: ...
    @overload
    def fit_transform(self, X: ArrayLike, y: ArrayLike | None = None) -> Array: ...
    def fit_transform(self, X: Examples | ArrayLike, y: ArrayLike | None = None) -> Examples | Array:
        """Fits, and then transforms the same data."""
        return self.fit(X, y).transform(X)

    def _apply(self, data: Examples | ArrayLike, *, reverts: bool, labels: bool, copy: bool) -> Examples | Array:
        native = self._lend()
        if isinstance(data, Examples):
            result = data._wrap(native.apply_to_examples(data._lend(), reverts))
            result.metadata = data.metadata
            return result

        if not labels:
            return native.apply_to_array(data, reverts, False, copy)
        if not native.has_labels():
            raise UnsupportedError("the normalizer was not fitted on labels, so they keep their units", "unsupported")
        array = prepare(data)
        is_one_target = array.ndim == 1 and native.labels_width() == 1
        columns = array[:, None] if is_one_target else array
        return native.apply_to_array(columns, reverts, True, copy).reshape(array.shape)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The arguments of the constructor, for scikit-learn."""
        return {name: getattr(self, name) for name in self._settings}

    def set_params(self, **params: Any) -> Self:
        """Changes arguments of the constructor, for scikit-learn. They take effect with the next `fit`."""
        for name, value in params.items():
            if name not in self._settings:
                raise ArgumentError(f"{type(self).__name__} has no parameter {name!r}; it has {list(self._settings)}")
            setattr(self, name, value)
        return self

    @property
    def n_features_in_(self) -> int:
        """The number of features that it was fitted on."""
        width = None if self._fitted is None else self._fitted.width()
        if width is None:
            raise AttributeError("this normalizer has no fixed number of features")
        return width

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> Array:
        """The names of the results' columns, which are those of the features, for scikit-learn."""
        names = [f"x{index}" for index in range(self.n_features_in_)] if input_features is None else input_features
        return np.asarray(names, dtype=object)

    def __sklearn_is_fitted__(self) -> bool:
        return self._fitted is not None

    def __sklearn_clone__(self) -> Self:
        # Only what can be fitted again loses its statistics.
        return type(self)(**self.get_params()) if self._settings else self

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import InputTags, Tags, TargetTags, TransformerTags

        return Tags(
            estimator_type=None,
            target_tags=TargetTags(required=False),
            transformer_tags=TransformerTags(preserves_dtype=["float64", "float32"]),
            input_tags=InputTags(three_d_array=True, allow_nan=True),
        )

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_fitted": None if self._fitted is None else _native.dump(self._fitted)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if state["_fitted"] is not None:
            self._fitted = _native.restore(state["_fitted"], {"written_by": self._written_by})

    def __repr__(self) -> str:
        if not self._settings and self._fitted is not None:
            return f"<Normalizer {self.kind}>"
        settings = ", ".join(f"{name}={value!r}" for name, value in self.get_params().items())
        return f"{type(self).__name__}({settings})"


class Fittable(Normalizer):
    """What the normalizers that learn their statistics share."""

    labels: bool
    dtype: DTypeLike | None

    _fitter: _native.Fitter | None = None
    _fitter_settings: dict[str, Any]

    def fit(self, X: Source | Batches, y: ArrayLike | None = None, **options: Unpack[ReadOptions]) -> Self:
        """Learns the statistics anew. They are right to their last place or two, however much data there is.

        Args:
            X: An array whose axis 1 holds the features, a data set, `batches(folder)`, or a file or folder of these.
                The steps of a sequence that its mask leaves out do not count.
            y: An array's labels, which count only if the normalizer was made with `labels=True`.
            options: Those of `nd4py.load`, for a file.
        """
        settings = self.get_params()
        self._finish(self._add(_native.Fitter({}, settings), X, y, options), settings)
        return self

    def partial_fit(self, X: Source | Batches, y: ArrayLike | None = None, **options: Unpack[ReadOptions]) -> Self:
        """Like `fit`, but adds to the data so far. If it fails, the fit is as before."""
        if self._fitted is None:
            return self.fit(X, y, **options)
        self._finish(self._add(self._require_fitter(), X, y, options), self._fitter_settings)
        return self

    def merge(self, shard: Self) -> Self:
        """Adds all the data that another has been fitted on, in another process for example."""
        if not isinstance(shard, type(self)):
            raise TypeError(f"expected a {type(self).__name__}, not {type(shard).__name__}")
        if shard._fitted is None:
            return self
        if self._fitted is None:
            settings = self.get_params()
            self._finish(_native.Fitter({}, settings).merged(shard._require_fitter()), settings)
        else:
            self._finish(self._require_fitter().merged(shard._require_fitter()), self._fitter_settings)
        return self

    def _require_fitter(self) -> _native.Fitter:
        if self._fitter is None:
            message = "a normalizer that was loaded does not know how much data it has seen; fit() starts anew"
            raise UnsupportedError(message, "unsupported")
        return self._fitter

    def _add(
        self, fitter: _native.Fitter, data: Source | Batches, labels: ArrayLike | None, options: ReadOptions
    ) -> _native.Fitter:
        if isinstance(data, Batches):
            for source in data._sources():
                fitter = fitter.with_source(lend(source), {**data._options, **options})
            return fitter
        if is_file(data) or isinstance(data, Value | Mapping):
            return fitter.with_source(lend(data), dict(options))
        if options:
            raise TypeError(f"unexpected keyword argument {next(iter(options))!r}; it is for files")

        if labels is None or not self.labels:
            return fitter.with_arrays(data, None)
        targets = prepare(labels)
        return fitter.with_arrays(data, targets[:, None] if targets.ndim == 1 else targets)

    def _finish(self, fitter: _native.Fitter, settings: dict[str, Any]) -> None:
        self._fitted = fitter.finish()
        self._fitter = fitter
        self._fitter_settings = settings
        self._written_by = None

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "_fitter": None if self._fitter is None else self._fitter.state()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if state["_fitter"] is not None:
            self._fitter = _native.Fitter(state["_fitter"], self._fitter_settings)


class Standardizer(Fittable):
    """Gives each feature mean 0 and deviation 1: DL4J's `NormalizerStandardize`, or its multi-input form.

    Args:
        labels: Whether the labels are fitted and normalized too.
        dtype: The type of the statistics. By default float64 data gives float64, and all other float32.
    """

    _settings = ("labels", "dtype")

    def __init__(self, *, labels: bool = False, dtype: DTypeLike | None = None) -> None:
        self.labels = labels
        self.dtype = dtype


class MinMaxScaler(Fittable):
    """Maps each feature's minimum and maximum onto a range: DL4J's `NormalizerMinMaxScaler`, or its multi-input form.

    `labels` and `dtype` are as for a `Standardizer`.
    """

    _settings = ("range", "labels", "dtype")

    def __init__(
        self, range: tuple[float, float] = (0.0, 1.0), *, labels: bool = False, dtype: DTypeLike | None = None
    ) -> None:
        self.range = (0.0, 1.0) if range is None else range
        self.labels = labels
        self.dtype = dtype


class ImageScaler(Normalizer):
    """Maps pixels from 0 to `brightest` onto a range: DL4J's `ImagePreProcessingScaler`. It needs no fit."""

    _settings = ("range", "brightest")

    def __init__(self, range: tuple[float, float] = (0.0, 1.0), brightest: float = 255.0) -> None:
        self.range = range
        self.brightest = brightest
        self._build()

    def fit(self, X: Source | Batches, y: ArrayLike | None = None) -> Self:
        """Takes up any changed settings. The data plays no part."""
        self._build()
        return self

    def _build(self) -> None:
        self._fitted = _native.Normalizer.image(self.brightest, {"range": self.range})


def wrap_normalizer(native: _native.Normalizer, written_by: str | None) -> Normalizer:
    """`written_by` is the release that the caller named, if any."""
    kind = native.kind().removeprefix("multi-")
    classes: dict[str, type[Normalizer]] = {"standardize": Standardizer, "min-max": MinMaxScaler, "image": ImageScaler}
    cls = classes.get(kind, Normalizer)
    settings = {"labels": native.has_labels(), "dtype": None, "range": native.range(), "brightest": native.brightest()}

    # A file may hold settings that the constructor refuses.
    normalizer = object.__new__(cls)
    vars(normalizer).update({name: settings[name] for name in cls._settings})
    normalizer._fitted = native
    normalizer._written_by = written_by or native.latest_writer()
    return normalizer
