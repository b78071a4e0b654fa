"""Layers around other layers."""

from dataclasses import replace

import torch
from torch import Tensor, nn

from ..builder import Builder, Settings
from ..flow import Context, Contextual, run, time_axis
from .steps import LastStep
from .vertices import Combine


class Bidirectional(Contextual):
    """Runs one module along the time and one against it. Without `how`, their channels are concatenated."""

    def __init__(self, forwards: nn.Module, backwards: nn.Module, time: int, how: str | None) -> None:
        super().__init__()
        self.time_axis = time
        self.forwards = forwards
        self.backwards = backwards
        self.combine = Combine(how) if how else None

    def forward(self, x: Tensor, context: Context | None = None) -> Tensor:
        context = context or Context()
        reversed_context = replace(context, mask=None if context.mask is None else context.mask.flip(1))
        along = run(self.forwards, x, context=context)
        against = run(self.backwards, x.flip(self.time_axis), context=reversed_context)
        if against.dim() == 3:
            against = against.flip(self.time_axis)

        if self.combine is None:
            return torch.cat([along, against], -1 if self.time_axis == 1 else 1)
        return run(self.combine, along, against, context=context)


class MaskBlanks(Contextual):
    """Has the rest of the layer leave out the time steps at which every feature is `blank`."""

    def __init__(self, blank: float, channel_axis: int) -> None:
        super().__init__()
        self.blank = blank
        self.channel_axis = channel_axis

    def forward(self, x: Tensor, context: Context) -> Tensor:
        context.mask = (x != self.blank).any(self.channel_axis)
        return x


class TimeDistributed(Contextual):
    """Runs a module on a batch that has an example for each time step."""

    def __init__(self, inner: nn.Module, time: int) -> None:
        super().__init__()
        self.time_axis = time
        self.inner = inner

    def forward(self, x: Tensor, context: Context | None = None) -> Tensor:
        steps = x.transpose(1, self.time_axis)
        y = run(self.inner, steps.flatten(0, 1), context=replace(context or Context(), mask=None))
        return y.reshape(*steps.shape[:2], *y.shape[1:]).transpose(1, self.time_axis)


def frozen(layer: Builder, unit: Settings) -> None:
    layer.frozen().add_unit(unit.inner)


def bidirectional(layer: Builder, unit: Settings) -> None:
    forwards = layer.nested(unit.inner, "f")
    backwards = layer.nested(unit.inner, "b")
    time = time_axis(channels_last=unit.channels_last)
    layer.add("bidirectional", Bidirectional(forwards, backwards, time, unit.how))


def last_step_of(layer: Builder, unit: Settings) -> None:
    layer.add_unit(unit.inner)
    layer.add("last_step", LastStep(time_axis(channels_last=unit.channels_last)))


def mask_zero(layer: Builder, unit: Settings) -> None:
    layer.add("mask", MaskBlanks(unit.blank, 2 if unit.channels_last else 1))
    layer.add_unit(unit.inner)


def time_distributed(layer: Builder, unit: Settings) -> None:
    layer.add("each_step", TimeDistributed(layer.nested(unit.inner), time_axis(channels_last=unit.channels_last)))
