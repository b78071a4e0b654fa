"""How values pass through the steps of one layer."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from torch import Tensor, nn


@dataclass
class Context:
    """What some steps need besides their input. Each layer gets its own for each call."""

    # The network's inputs in their order, from which a step may take the size of the batch or a length.
    inputs: Mapping[str, Tensor] = field(default_factory=dict)
    # `[batch, time]`, false for the time steps that are left out. A step may set it for the later ones.
    mask: Tensor | None = None


class Step(nn.Module):
    """A module of ours, which prints its settings."""

    def extra_repr(self) -> str:
        return ", ".join(f"{name}={value!r}" for name, value in self._settings())

    def _settings(self) -> Iterator[tuple[str, object]]:
        for name, value in vars(self).items():
            if name != "training" and not name.startswith("_") and value is not None:
                yield name, value


class Contextual(Step):
    """A module whose `forward` also takes the keyword `context`."""


class Steps(nn.Sequential, Contextual):
    """A `Sequential` that also hands its steps the context, and the first of them several inputs."""

    def forward(self, *inputs: Tensor, context: Context | None = None) -> Tensor:
        context = context or Context()
        for step in self:
            inputs = (run(step, *inputs, context=context),)
        return inputs[0]


class MoveAxis(Step):
    """Moves one axis, and keeps the order of the others."""

    def __init__(self, source: int, destination: int) -> None:
        super().__init__()
        self.source = source
        self.destination = destination

    def forward(self, x: Tensor) -> Tensor:
        return x.movedim(self.source, self.destination)


def run(module: nn.Module, *inputs: Tensor, context: Context) -> Tensor:
    output: Tensor = module(*inputs, context=context) if isinstance(module, Contextual) else module(*inputs)
    return output


def time_axis(*, channels_last: bool) -> int:
    """The axis of the steps in a batch of sequences."""
    return 1 if channels_last else 2
