"""Features and labels, with their masks."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from nd4py import _native
from nd4py._arrays import Array, prepare, summarize
from nd4py._errors import ArgumentError, MismatchError, UnsupportedError
from nd4py._values import File, Path, Saved, Value, lend

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack

    from nd4py._options import ReadOptions


class Examples(Value):
    """What both kinds of data set can do. Axis 0 of every array counts the examples."""

    metadata: bytes | None = None
    """The example metadata of a file: a Java object stream, which is kept as it is and never run."""

    _loaded: _native.LoadedExamples | None = None

    @abstractmethod
    def _parts(self) -> dict[str, Array]:
        """The arrays that are there, by the names of their tensors."""

    @abstractmethod
    def _lend(self) -> _native.Examples: ...

    @abstractmethod
    def _map(self, change: Callable[[Array], Array]) -> Self:
        """The same with each array changed, and without the metadata, which describes the old rows."""

    @abstractmethod
    def _adopt(self, loaded: _native.LoadedExamples) -> None:
        """Takes the arrays of a data set that is of this kind, or fails."""

    @classmethod
    def _wrap(cls, loaded: _native.LoadedExamples) -> Self:
        data = cls.__new__(cls)
        data._adopt(loaded)
        data.metadata = loaded.metadata()
        data._loaded = loaded
        return data

    @classmethod
    def load(cls, source: File, **options: Unpack[ReadOptions]) -> Self:
        """Loads a file of any release, an npz whose arrays are named like the parts, or a folder's batches joined."""
        return cls._wrap(_native.load(lend(source), "dataset", dict(options)))

    @classmethod
    def join(cls, batches: Iterable[Self]) -> Self:
        """Joins batches into one. As in DL4J, shorter sequences are padded with zeros and masked."""
        lent = []
        for batch in batches:
            if not isinstance(batch, cls):
                raise TypeError(f"expected a {cls.__name__}, not {type(batch).__name__}")
            lent.append(batch._lend())
        return cls._wrap(_native.Examples.join(lent))

    def shuffled(self, seed: int) -> Self:
        """A copy in an order that depends only on the number of examples and the seed."""
        return self._wrap(self._lend().shuffled(seed))

    def batches(self, size: int) -> Iterator[Self]:
        """Views of the examples, `size` at a time. The last batch may be short."""
        if size < 1:
            raise ArgumentError("a batch needs at least one example")
        return (self[start : start + size] for start in range(0, len(self), size))

    def save_batches(
        self,
        folder: Path,
        batch_size: int,
        *,
        shuffle: int | None = None,
        release: str | None = None,
        force: bool = False,
    ) -> Saved:
        """Writes a folder that DL4J's `ExistingMiniBatchDataSetIterator` reads. It appears only once it is whole.

        Args:
            shuffle: A seed, with which the examples are shuffled first.
            release: The DL4J release to write for.
            force: Whether a folder of batches at the path is replaced.
        """
        options = {"shuffle": shuffle, "release": release, "force": force}
        return Saved(*_native.save_batches(self._lend(), folder, batch_size, options))

    def __len__(self) -> int:
        first = next(iter(self._parts().values()), None)
        return 0 if first is None or np.ndim(first) == 0 else len(first)

    def __getitem__(self, rows: int | slice | Sequence[int] | Array) -> Self:
        """Some examples, chosen as along axis 0 of an array. A single index gives a data set of one."""
        chosen = [rows] if isinstance(rows, int | np.integer) else rows
        return self._map(lambda array: array[chosen])

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_loaded"}

    def __repr__(self) -> str:
        parts = ", ".join(f"{name}: {summarize(np.asarray(array))}" for name, array in self._parts().items())
        return f"<{type(self).__name__} {parts or 'without arrays'}>"

    def _check_counts(self) -> None:
        shapes = {name: array.shape for name, array in self._parts().items()}
        if () in shapes.values() or len({shape[0] for shape in shapes.values()}) > 1:
            raise MismatchError(f"axis 0 must count the same examples everywhere, but the shapes are {shapes}", "shape")


class DataSet(Examples):
    """Examples with one array of features and one of labels, as DL4J's `DataSet` has them.

    The attributes are ordinary arrays or `None`, to change in place or to replace. Making a data set copies none.
    One that was loaded and not changed is saved with the same bytes.

    Args:
        features_mask: 1 where a step of a sequence counts and 0 where not, as `[examples, time]`.
        labels_mask: The same for the labels.
        label_names: The names of the classes.
    """

    features: Array | None
    labels: Array | None
    features_mask: Array | None
    labels_mask: Array | None
    label_names: list[str]

    def __init__(
        self,
        features: ArrayLike | None,
        labels: ArrayLike | None = None,
        features_mask: ArrayLike | None = None,
        labels_mask: ArrayLike | None = None,
        label_names: Sequence[str] = (),
    ) -> None:
        if isinstance(label_names, str):
            raise TypeError("expected a list of label names, not one str")
        self.features = _optional(features)
        self.labels = self.features if labels is features else _optional(labels)
        self.features_mask = _optional(features_mask)
        self.labels_mask = _optional(labels_mask)
        self.label_names = list(label_names)
        self._check_counts()

    def _adopt(self, loaded: _native.LoadedExamples) -> None:
        if loaded.is_multi():
            raise UnsupportedError("expected a DataSet, but this is a MultiDataSet", "unsupported")
        parts = loaded.parts()
        self.features = parts.get("features")
        self.labels = self.features if loaded.labels_are_features() else parts.get("labels")
        self.features_mask = parts.get("features_mask")
        self.labels_mask = parts.get("labels_mask")
        self.label_names = loaded.label_names()

    def _parts(self) -> dict[str, Array]:
        parts = {
            "features": self.features,
            "labels": self.labels,
            "features_mask": self.features_mask,
            "labels_mask": self.labels_mask,
        }
        return {name: array for name, array in parts.items() if array is not None}

    def _lend(self) -> _native.Examples:
        labels_are_features = self.labels is not None and self.labels is self.features
        return _native.Examples(
            self._parts(), False, labels_are_features, self.label_names, self.metadata, self._loaded
        )

    def _map(self, change: Callable[[Array], Array]) -> Self:
        parts = {name: change(array) for name, array in self._parts().items()}
        features = parts.pop("features", None)
        labels = parts.pop("labels", None)
        if self.labels is self.features:
            labels = features
        return type(self)(features, labels, parts.get("features_mask"), parts.get("labels_mask"), self.label_names)


class MultiDataSet(Examples):
    """Examples with an array for each input and output of a graph, as DL4J's `MultiDataSet` has them.

    The attributes are lists of ordinary arrays. A list of masks has a place for each array, with `None` for no mask.
    """

    features: list[Array]
    labels: list[Array]
    features_masks: list[Array | None]
    labels_masks: list[Array | None]

    def __init__(
        self,
        features: Sequence[ArrayLike],
        labels: Sequence[ArrayLike] = (),
        features_masks: Sequence[ArrayLike | None] = (),
        labels_masks: Sequence[ArrayLike | None] = (),
    ) -> None:
        for arrays in (features, labels, features_masks, labels_masks):
            if not isinstance(arrays, list | tuple):
                raise TypeError(f"expected a list with an array for each input or output, not {type(arrays).__name__}")
        self.features = [prepare(array) for array in features]
        self.labels = [prepare(array) for array in labels]
        self.features_masks = _masks_of(self.features, features_masks)
        self.labels_masks = _masks_of(self.labels, labels_masks)
        self._check_counts()

    def _adopt(self, loaded: _native.LoadedExamples) -> None:
        if not loaded.is_multi():
            raise UnsupportedError("expected a MultiDataSet, but this is a DataSet", "unsupported")
        parts = loaded.parts()
        self.features = _numbered(parts, "features")
        self.labels = _numbered(parts, "labels")
        self.features_masks = [parts.get(f"features_mask_{index}") for index in range(len(self.features))]
        self.labels_masks = [parts.get(f"labels_mask_{index}") for index in range(len(self.labels))]

    def _parts(self) -> dict[str, Array]:
        lists: dict[str, Sequence[Array | None]] = {
            "features": self.features,
            "labels": self.labels,
            "features_mask": self.features_masks,
            "labels_mask": self.labels_masks,
        }
        parts = {f"{name}_{index}": array for name, arrays in lists.items() for index, array in enumerate(arrays)}
        return {name: array for name, array in parts.items() if array is not None}

    def _lend(self) -> _native.Examples:
        return _native.Examples(self._parts(), True, False, [], self.metadata, self._loaded)

    def _map(self, change: Callable[[Array], Array]) -> Self:
        return type(self)(
            [change(array) for array in self.features],
            [change(array) for array in self.labels],
            [None if mask is None else change(mask) for mask in self.features_masks],
            [None if mask is None else change(mask) for mask in self.labels_masks],
        )


def wrap_examples(loaded: _native.LoadedExamples) -> DataSet | MultiDataSet:
    return MultiDataSet._wrap(loaded) if loaded.is_multi() else DataSet._wrap(loaded)


def _optional(value: ArrayLike | None) -> Array | None:
    return None if value is None else prepare(value)


def _masks_of(arrays: list[Array], masks: Sequence[ArrayLike | None]) -> list[Array | None]:
    if not masks:
        return [None] * len(arrays)
    if len(masks) != len(arrays):
        raise ArgumentError(f"expected a mask or None for each of the {len(arrays)} arrays, but got {len(masks)}")
    return [_optional(mask) for mask in masks]


def _numbered(parts: dict[str, Array], name: str) -> list[Array]:
    return [parts[key] for index in range(len(parts)) if (key := f"{name}_{index}") in parts]
