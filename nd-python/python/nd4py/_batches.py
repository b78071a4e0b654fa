"""A folder of data sets, read one file at a time."""

from __future__ import annotations

import operator
import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, overload

from nd4py import _native
from nd4py._datasets import wrap_examples
from nd4py._errors import ArgumentError
from nd4py._options import trust_of
from nd4py._values import Path

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from nd4py._options import TrustOptions


class Batches(Sequence[Any]):
    """The `DataSet`s or `MultiDataSet`s of a folder, each loaded when it is asked for. `batches` makes one."""

    def __init__(self, path: str, options: TrustOptions, folder: _native.Folder, indices: range) -> None:
        self._path = path
        self._options = options
        self._folder = folder
        self._indices = indices

    def __len__(self) -> int:
        return len(self._indices)

    @overload
    def __getitem__(self, index: int) -> Any: ...
    @overload
    def __getitem__(self, index: slice) -> Batches: ...
    def __getitem__(self, index: int | slice) -> Any:
        if isinstance(index, slice):
            return Batches(self._path, self._options, self._folder, self._indices[index])
        if not -len(self) <= operator.index(index) < len(self):
            raise IndexError(f"there is no batch {index} among {len(self)}")
        return wrap_examples(self._folder.batch(self._indices[index]))

    def _sources(self) -> Sequence[object]:
        """The folder, which can be streamed, or else the batches of a slice."""
        return [self._path] if self._indices == range(len(self._folder)) else self

    def __reduce__(self) -> tuple[Any, ...]:
        return _list_again, (self._path, self._options, len(self._folder), self._indices)

    def __repr__(self) -> str:
        return f"<Batches: {len(self)} in {self._path!r}>"


def batches(folder: Path, **options: Unpack[TrustOptions]) -> Batches:
    """Lists a folder of data sets, in the order of their names with numbers sorted by value, and loads none.

    The result is a sequence, and so a map-style data set for PyTorch, whose workers each load their own files:
    `DataLoader(nd4py.batches(folder), batch_size=None, shuffle=True, num_workers=2)`.
    """
    path = os.path.abspath(os.fsdecode(folder))
    listing = _native.Folder(path, dict(options))
    listing.warn()
    return Batches(path, trust_of(options), listing, range(len(listing)))


def _list_again(path: str, options: TrustOptions, count: int, indices: range) -> Batches:
    listing = _native.Folder(path, dict(options))
    if len(listing) != count:
        raise ArgumentError(f"{path}: the folder had {count} batches when it was pickled, and has {len(listing)} now")
    return Batches(path, options, listing, indices)
