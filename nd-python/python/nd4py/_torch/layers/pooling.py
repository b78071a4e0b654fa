"""Pooling in a sliding window, and over whole axes."""

import math
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from ..builder import Builder, Settings
from ..flow import Step
from .window import WindowPadding, even_padding, fixed_amounts, zeros_for

_MAX_POOLS: dict[int, Any] = {1: nn.MaxPool1d, 2: nn.MaxPool2d, 3: nn.MaxPool3d}
_AVERAGE_POOLS: dict[int, Any] = {1: nn.AvgPool1d, 2: nn.AvgPool2d, 3: nn.AvgPool3d}
# By the method, and the rank of the input.
_ADAPTIVE_POOLS: dict[tuple[str, int], Any] = {
    ("average", 3): nn.AdaptiveAvgPool1d,
    ("average", 4): nn.AdaptiveAvgPool2d,
    ("average", 5): nn.AdaptiveAvgPool3d,
    ("max", 3): nn.AdaptiveMaxPool1d,
    ("max", 4): nn.AdaptiveMaxPool2d,
    ("max", 5): nn.AdaptiveMaxPool3d,
}


class WindowPool(Step):
    """A sum, an average or a norm in each window, with any padding and dilation."""

    def __init__(self, unit: Settings) -> None:
        super().__init__()
        self.method: str = unit.method.name
        self.power: float | None = unit.method.power
        self.kernel_size: tuple[int, ...] = tuple(unit.window.kernel)
        self.dilation: tuple[int, ...] = tuple(unit.window.dilation)
        self.count_include_pad: bool = unit.counts_padding
        self.padding = WindowPadding(unit.window)

    def forward(self, x: Tensor) -> Tensor:
        pooled = self._totals(x)
        if self.method != "average":
            return pooled
        if self.count_include_pad:
            return pooled / math.prod(self.kernel_size)
        return pooled / self._totals(torch.ones_like(x[:1, :1]))

    def _totals(self, x: Tensor) -> Tensor:
        """One axis after the other, since a sum of sums is the sum, and a norm of norms the norm."""
        x = self.padding(x)
        for axis, dilation in enumerate(self.dilation):
            taps = x.unfold(2 + axis, self.padding.extent[axis], self.padding.stride[axis])[..., ::dilation]
            x = _total(taps, [-1], self.power)
        return x


class GlobalPool(Step):
    """Pools over `axes`, or else over all from the third on. Unless it collapses, axes of length 1 follow the rest."""

    def __init__(self, unit: Settings) -> None:
        super().__init__()
        self.method: str = unit.method.name
        self.power: float | None = unit.method.power
        self.axes: list[int] | None = sorted(set(unit.axes)) or None
        self.collapses: bool = unit.collapses

    def forward(self, x: Tensor) -> Tensor:
        axes = self.axes or list(range(2, x.dim()))
        if self.method == "max":
            pooled = x.amax(axes)
        elif self.method == "average":
            pooled = x.mean(axes)
        else:
            pooled = _total(x, axes, self.power)
        return pooled if self.collapses else pooled.reshape(*pooled.shape, *[1] * len(axes))


def _total(x: Tensor, axes: Sequence[int], power: float | None) -> Tensor:
    """The sum, or the norm of this power."""
    if power is None:
        return x.sum(list(axes))
    # Unlike the root of a sum, this has a gradient where all values are 0.
    norm: Tensor = torch.linalg.vector_norm(x, power, list(axes))
    return norm


def sliding(layer: Builder, unit: Settings) -> None:
    with layer.channels_first(if_last=unit.window.channels_last):
        if unit.method.name == "max":
            _add_max(layer, unit)
        elif unit.method.name == "average" and max(unit.window.dilation) == 1:
            _add_average(layer, unit)
        else:
            layer.add("pool", WindowPool(unit))


def _add_max(layer: Builder, unit: Settings) -> None:
    window = unit.window
    padding = _built_in_padding(window)
    if padding is None or (unit.counts_padding and any(padding)):
        layer.add("padding", zeros_for(window) if unit.counts_padding else WindowPadding(window, with_lowest=True))
        padding = None
    geometry = tuple(window.kernel), tuple(window.stride), padding or 0, tuple(window.dilation)
    layer.add("pool", _MAX_POOLS[len(window.kernel)](*geometry))


def _add_average(layer: Builder, unit: Settings) -> None:
    window = unit.window
    padding = _built_in_padding(window)
    # AvgPool3d refuses an input that is as large as its kernel only with the padding.
    if padding is None or (len(padding) == 3 and any(padding)):
        if not unit.counts_padding:
            layer.add("pool", WindowPool(unit))
            return
        layer.add("padding", zeros_for(window))
        padding = None
    geometry = tuple(window.kernel), tuple(window.stride), padding or 0
    layer.add("pool", _AVERAGE_POOLS[len(window.kernel)](*geometry, count_include_pad=unit.counts_padding))


def _built_in_padding(window: Settings) -> tuple[int, ...] | None:
    """PyTorch's pools pad evenly, and by at most half of the kernel."""
    padding = even_padding(fixed_amounts(window))
    if padding is None or any(2 * cells > taps for cells, taps in zip(padding, window.kernel, strict=True)):
        return None
    return padding


def over_axes(layer: Builder, unit: Settings) -> None:
    adaptive = _ADAPTIVE_POOLS.get((unit.method.name, unit.rank))
    if adaptive is None or sorted(unit.axes) not in ([], list(range(2, unit.rank))):
        layer.add("pool", GlobalPool(unit))
        return
    layer.add("pool", adaptive(1))
    if unit.collapses:
        layer.add("flatten", nn.Flatten())
