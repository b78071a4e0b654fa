"""The keyword arguments that several functions share. They are named as the flags of the `nd` command are."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, Literal, TypeAlias, TypedDict

from numpy.typing import DTypeLike

Names: TypeAlias = str | int | Iterable[str | int]
Shape: TypeAlias = Sequence[int | None]


class LimitOptions(TypedDict, total=False):
    max: dict[str, int] | None


class TrustOptions(LimitOptions, total=False):
    """What holds for a value as long as it lives."""

    written_by: str | None


class OpenOptions(LimitOptions, total=False):
    from_: str | None
    tensor: str | Iterable[str] | None
    updater: bool
    salvage: bool

    # For word vectors
    limit: int | None
    words: Sequence[str] | None
    only: Literal["words", "labels"] | None
    lenient: bool

    # For delimited text
    columns: Names | None
    exclude_columns: Names | None
    delimiter: str | None
    decimal: str | None
    header: bool | None
    no_header: bool
    skip_rows: int
    skip_footer: int
    missing: float | None
    missing_markers: str | float | Iterable[str | float] | None
    encoding: str | None


class ReadOptions(OpenOptions, TrustOptions, total=False):
    pass


class InputOptions(ReadOptions, total=False):
    """For the files that a model runs on."""

    normalizer: Any
    batch_size: int | None
    label_column: Names | None

    # For pictures and sequences
    image_size: int | tuple[int, int] | None
    channels: int | None
    rgb: bool
    sequences: bool


class OnnxOptions(TypedDict, total=False):
    normalize: bool
    no_normalizer: bool
    normalizer: Any
    input_shape: Shape | Sequence[Shape] | None
    external_data: bool
    layers: Names | None
    masks: bool
    state: bool


class WriteOptions(OnnxOptions, total=False):
    dtype: DTypeLike | None
    part: Literal["weights", "updater", "normalizer"] | None
    batch_size: int | None
    compress: str | None
    json_base64: bool
    escape: bool
    range: tuple[float, float] | None


class ConvertOptions(ReadOptions, WriteOptions, total=False):
    pass


class SaveOptions(ConvertOptions, total=False):
    to: str | None
    release: str | None


def trust_of(options: TrustOptions) -> TrustOptions:
    """A copy of those among the options that a pickle needs in order to read the value as before."""
    limits = options.get("max")
    return {"written_by": options.get("written_by"), "max": dict(limits) if limits else None}


def names_of(layers: Names | None) -> tuple[str | int, ...] | None:
    if layers is None:
        return None
    return tuple(layers) if isinstance(layers, Iterable) and not isinstance(layers, str) else (layers,)
