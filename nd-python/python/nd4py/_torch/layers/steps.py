"""Between sequences and rows: picking, reversing, repeating and folding time steps."""

import torch
from torch import Tensor

from ..builder import Builder, Settings
from ..flow import Context, Contextual, Step, time_axis
from .reshaping import RowsToImages


class LastStep(Contextual):
    """The last time step of each example that is not masked."""

    def __init__(self, time: int) -> None:
        super().__init__()
        self.time_axis = time

    def forward(self, x: Tensor, context: Context | None = None) -> Tensor:
        if context is None or context.mask is None:
            return x.select(self.time_axis, -1)
        kept_so_far = context.mask.cumsum(1)
        is_last = context.mask & (kept_so_far == kept_so_far[:, -1:])
        context.mask = None
        # Not a product, which would bring a later step's NaN into the sum.
        return x.movedim(self.time_axis, 1).masked_fill(~is_last[:, :, None], 0.0).sum(1)


class ReverseTime(Step):
    def forward(self, x: Tensor) -> Tensor:
        return x.flip(2)


class Repeat(Contextual):
    """Makes a sequence of each row: of so many steps, or as long as the network's input of that name."""

    def __init__(self, steps: int | str, time: int) -> None:
        super().__init__()
        self.steps = steps
        self.time_axis = time

    def forward(self, x: Tensor, context: Context) -> Tensor:
        repeats = [1, 1, 1]
        repeats[self.time_axis] = context.inputs[self.steps].shape[2] if isinstance(self.steps, str) else self.steps
        return x.unsqueeze(self.time_axis).repeat(repeats)


class FoldTime(Step):
    """Makes step `t` of example `n` row `t * batch + n`. Rows pass through as they are."""

    def __init__(self, time: int) -> None:
        super().__init__()
        self.time_axis = time

    def forward(self, x: Tensor) -> Tensor:
        return x if x.dim() == 2 else x.movedim(self.time_axis, 0).flatten(0, 1)


class UnfoldTime(Contextual):
    """The reverse of `FoldTime`, for rows or images. Sequences pass through as they are."""

    def __init__(self, time: int, *, makes_one_example: bool) -> None:
        super().__init__()
        self.time_axis = time
        # Otherwise the network's first input has the size of the batch.
        self.makes_one_example = makes_one_example

    def forward(self, x: Tensor, context: Context) -> Tensor:
        if x.dim() == 3:
            return x
        batch = 1 if self.makes_one_example else next(iter(context.inputs.values())).shape[0]
        rows = x.flatten(1)
        return torch.reshape(rows, (-1, batch, rows.shape[1])).movedim(0, self.time_axis)


def last_step(layer: Builder, _: Settings) -> None:
    """The vertex takes the third axis for time, whatever the format."""
    layer.add("last_step", LastStep(2))


def reverse_time(layer: Builder, _: Settings) -> None:
    layer.add("reverse_time", ReverseTime())


def repeat(layer: Builder, unit: Settings) -> None:
    layer.add("repeat", Repeat(unit.steps, time_axis(channels_last=unit.channels_last)))


def fold_time(layer: Builder, unit: Settings) -> None:
    layer.add("fold_time", FoldTime(time_axis(channels_last=unit.channels_last)))
    if unit.shape:
        layer.add("unflatten", RowsToImages(unit.shape))


def unfold_time(layer: Builder, unit: Settings) -> None:
    time = time_axis(channels_last=unit.channels_last)
    layer.add("unfold_time", UnfoldTime(time, makes_one_example=unit.makes_one_example))
