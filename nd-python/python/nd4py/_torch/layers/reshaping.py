"""Preprocessors and vertices that give the same values another shape."""

from collections.abc import Sequence

from torch import Tensor, nn

from ..builder import Builder, Settings
from ..flow import Step


class FlattenChannelsLast(Step):
    """Makes a row of each example, with an image's cells in TensorFlow's order."""

    def forward(self, x: Tensor) -> Tensor:
        return (x.movedim(1, -1) if x.dim() == 4 else x).flatten(1)


class RowsToImages(Step):
    """Makes an image or a volume of each row. Those that are one already pass through."""

    def __init__(self, shape: Sequence[int]) -> None:
        super().__init__()
        self.shape = tuple(shape)

    def forward(self, x: Tensor) -> Tensor:
        return x.reshape(x.shape[0], *self.shape) if x.dim() == 2 else x


class Reshape(Step):
    """The shape includes the batch. By column, the first axis varies fastest."""

    def __init__(self, shape: Sequence[int], *, by_column: bool) -> None:
        super().__init__()
        self.shape = tuple(max(side, -1) for side in shape)
        self.by_column = by_column

    def forward(self, x: Tensor) -> Tensor:
        if self.by_column:
            return _reversed_axes(_reversed_axes(x).reshape(self.shape[::-1]))
        return x.reshape(self.shape)


class Permute(Step):
    def __init__(self, axes: Sequence[int]) -> None:
        super().__init__()
        self.axes = tuple(axes)

    def forward(self, x: Tensor) -> Tensor:
        return x.permute(self.axes)


def _reversed_axes(x: Tensor) -> Tensor:
    return x.permute(list(reversed(range(x.dim()))))


def flatten(layer: Builder, unit: Settings) -> None:
    layer.add("flatten", FlattenChannelsLast() if unit.moves_channels_last else nn.Flatten())


def unflatten(layer: Builder, unit: Settings) -> None:
    if unit.shape:
        layer.add("unflatten", RowsToImages(unit.shape))


def reshape(layer: Builder, unit: Settings) -> None:
    layer.add("reshape", Reshape(unit.shape, by_column=unit.by_column))


def permute(layer: Builder, unit: Settings) -> None:
    layer.add("permute", Permute(unit.axes))


def chain(layer: Builder, unit: Settings) -> None:
    for member in unit.members:
        layer.add_unit(member)
