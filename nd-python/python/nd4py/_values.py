"""What every value that has a file can do, and the arguments that say where to read and write."""

from __future__ import annotations

import io
import os
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from nd4py import _native
from nd4py._arrays import prepare
from nd4py._errors import ArgumentError

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from nd4py._options import SaveOptions

if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_native.note_fork)


class Readable(Protocol):
    def read(self, size: int, /) -> bytes: ...


class Writable(Protocol):
    def write(self, data: bytes, /) -> object: ...


Path: TypeAlias = str | os.PathLike[str]
File: TypeAlias = Path | bytes | bytearray | memoryview | Readable
Target: TypeAlias = Path | Writable


class Saved(NamedTuple):
    """What a save did."""

    size: int
    """The number of bytes that were written."""
    changes: list[str]
    """Each change that was made on purpose, to suit the format or the release."""


class Value(ABC):
    """A model, a data set, a normalizer or word vectors."""

    @abstractmethod
    def _lend(self) -> object:
        """The object that stands for it in the Rust module."""

    def save(self, target: Target, format: str | None = None, **options: Unpack[SaveOptions]) -> Saved:
        """Writes it to a path or a binary file, as `nd4py.save` does."""
        return save_source(self._lend(), target, format, options)

    def to_bytes(self, format: str | None = None, **options: Unpack[SaveOptions]) -> bytes:
        """The file that `save` would write."""
        file = io.BytesIO()
        self.save(file, format, **options)
        return file.getvalue()

    def _repr_html_(self) -> str | None:
        """A notebook shows the page of `nd4py.view`, or else the text, as for a normalizer that is not fitted."""
        try:
            lent = self._lend()
        except ArgumentError:
            return None
        return _native.Page(lent, None, {}).iframe()


Data: TypeAlias = Value | Mapping[str, ArrayLike] | ArrayLike
Source: TypeAlias = File | Data


def is_file(source: object) -> bool:
    # A data frame has its columns as attributes.
    can_read = callable(getattr(source, "read", None))
    return can_read or isinstance(source, str | os.PathLike | bytes | bytearray | memoryview)


def lend(source: object) -> object:
    """A file or a value, as the Rust module takes it."""
    if isinstance(source, Value):
        return source._lend()
    if isinstance(source, Mapping):
        return dict(source)
    if isinstance(source, memoryview):
        return source.tobytes()
    if isinstance(source, list | tuple | np.generic) or hasattr(source, "__array__"):
        return prepare(source)
    return source


def save_source(source: object, target: Target, format: str | None, options: SaveOptions) -> Saved:
    if format is not None:
        if options.get("to") is not None:
            raise ArgumentError("format and to are two names of one argument; give only one")
        options = {**options, "to": format}
    return Saved(*_native.convert(source, target, {"force": True, **options}))
