"""Layers that add, drop, repeat or move the cells of a sequence, an image or a volume."""

from torch import Tensor, nn

from ..builder import Builder, Settings
from ..flow import Step
from .window import zero_padding

# The mode `nearest` multiplies by the factor's reciprocal in float32, which from 41 on can pick the cell before.
_LARGEST_SAFE_FACTOR = 40


class _Blocks(Step):
    def __init__(self, height: int, width: int) -> None:
        super().__init__()
        self.block = (height, width)

    def _cut(self, x: Tensor) -> Tensor:
        """`[batch, channels, row, row in the block, column, column in the block]`"""
        height, width = self.block
        batch, channels, rows, columns = x.shape
        return x.reshape(batch, channels, rows // height, height, columns // width, width)


class SpaceToDepth(_Blocks):
    """Each place within a block becomes channels of its own. `PixelUnshuffle` orders them otherwise."""

    def forward(self, x: Tensor) -> Tensor:
        return self._cut(x).permute(0, 3, 5, 1, 2, 4).flatten(1, 3)


class SpaceToBatch(_Blocks):
    """Each place within a block becomes a batch of its own."""

    def forward(self, x: Tensor) -> Tensor:
        return self._cut(x).permute(3, 5, 0, 1, 2, 4).flatten(0, 2)


def pad(layer: Builder, unit: Settings) -> None:
    with layer.channels_first(if_last=unit.channels_last):
        layer.add("padding", zero_padding(unit.amounts))


def upsample(layer: Builder, unit: Settings) -> None:
    mode = "nearest" if max(unit.factors) <= _LARGEST_SAFE_FACTOR else "nearest-exact"
    with layer.channels_first(if_last=unit.channels_last):
        layer.add("upsample", nn.Upsample(scale_factor=tuple(unit.factors), mode=mode))


def space_to_depth(layer: Builder, unit: Settings) -> None:
    with layer.channels_first(if_last=unit.channels_last):
        layer.add("blocks", SpaceToDepth(unit.block, unit.block))


def space_to_batch(layer: Builder, unit: Settings) -> None:
    with layer.channels_first(if_last=unit.channels_last):
        if any(any(ends) for ends in unit.padding):
            layer.add("padding", zero_padding(unit.padding))
        layer.add("blocks", SpaceToBatch(*unit.blocks))
