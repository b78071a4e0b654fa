"""How a kernel's input is padded, in each of DL4J's convolution modes."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..builder import Settings
from ..flow import Step

# The cells before and after each spatial axis. Negative amounts crop.
Amounts = Sequence[Sequence[int]]

_CONSTANT_PADS: dict[int, Any] = {1: nn.ConstantPad1d, 2: nn.ConstantPad2d, 3: nn.ConstantPad3d}


class WindowPadding(Step):
    """Pads for a kernel: by fixed amounts, or else as the mode Same does for the size of each input."""

    def __init__(self, window: Settings, *, with_lowest: bool = False) -> None:
        super().__init__()
        self.amounts = fixed_amounts(window)
        self.extent: tuple[int, ...] = tuple(window.extent)
        self.stride: tuple[int, ...] = tuple(window.stride)
        # Whether the new cells lose every maximum. Otherwise they are zeros.
        self.with_lowest = with_lowest

    def forward(self, x: Tensor) -> Tensor:
        amounts = self.amounts
        if amounts is None:
            axes = zip(x.shape[2:], self.extent, self.stride, strict=True)
            amounts = [halves(extent - 1 - (side - 1) % stride) for side, extent, stride in axes]
        fill = torch.finfo(x.dtype).min if self.with_lowest else 0.0
        return functional.pad(x, last_axis_first(amounts), value=fill)


def halves(total: int) -> tuple[int, int]:
    """The odd cell goes to the end, also where cells are taken away."""
    start = total // 2 if total >= 0 else -(-total // 2)
    return start, total - start


def fixed_amounts(window: Settings) -> Amounts | None:
    """`None` if they depend on the size of the input."""
    if window.mode == "explicit":
        return [(cells, cells) for cells in window.padding]
    if window.mode == "causal":
        return [(extent - 1, 0) for extent in window.extent]
    axes = zip(window.extent, window.stride, strict=True)
    if all(stride == 1 or (extent, stride) == (1, 2) for extent, stride in axes):
        # A cell that the last stride passes over need not be cropped.
        return [halves(extent - 1) for extent in window.extent]
    return None


def even_padding(amounts: Amounts | None) -> tuple[int, ...] | None:
    """The `padding` of PyTorch's modules, if it can say these amounts."""
    if amounts is None or any(start != end or start < 0 for start, end in amounts):
        return None
    return tuple(start for start, _ in amounts)


def zero_padding(amounts: Amounts) -> nn.Module:
    module: nn.Module = _CONSTANT_PADS[len(amounts)](last_axis_first(amounts), 0.0)
    return module


def zeros_for(window: Settings) -> nn.Module:
    amounts = fixed_amounts(window)
    return WindowPadding(window) if amounts is None else zero_padding(amounts)


def last_axis_first(amounts: Amounts) -> tuple[int, ...]:
    """PyTorch's order."""
    return tuple(cells for ends in reversed(amounts) for cells in ends)
