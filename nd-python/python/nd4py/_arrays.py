"""Anything array-like as an array that the Rust module can borrow."""

from __future__ import annotations

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nd4py._errors import ArgumentError

Array: TypeAlias = NDArray[Any]


def prepare(value: ArrayLike) -> Array:
    """The values as booleans or numbers that are aligned and in this machine's byte order."""
    if isinstance(value, np.ma.MaskedArray) and np.ma.is_masked(value):
        raise ArgumentError("the array has masked values; its filled() gives them a number")
    array = np.asarray(value)

    if array.dtype.name == "bfloat16":
        return array.astype(np.float32)
    if array.dtype.kind not in "biuf" or array.dtype.itemsize > 8:
        raise TypeError(f"expected an array of booleans or real numbers, not {_describe(value, array)}")

    dtype = array.dtype.newbyteorder("=")
    if array.size == 0:
        return np.empty(array.shape, dtype)
    if dtype.kind == "b":
        # A view can give a boolean any byte, which Rust must never see.
        as_bytes = array.view(np.uint8)
        return array if as_bytes.max() <= 1 else as_bytes.astype(np.bool_)

    has_whole_steps = all(stride % dtype.itemsize == 0 for stride in array.strides)
    if array.dtype.isnative and array.flags.aligned and has_whole_steps:
        return array
    return np.array(array, dtype)


def summarize(array: Array | None) -> str:
    """The type and the shape, such as `float32[3, 4]`."""
    return "None" if array is None else f"{array.dtype}{list(array.shape)}"


def _describe(value: object, array: Array) -> str:
    name = type(value).__name__
    return f"{name} of {array.dtype}" if array.ndim or isinstance(value, np.ndarray) else name
