"""The vertices of a computation graph that join, cut or scale their inputs, and have no weights."""

from collections.abc import Callable
from functools import reduce

import torch
from torch import Tensor

from ..builder import Builder, Settings
from ..flow import Step

_OPERATIONS: dict[str, Callable[[Tensor, Tensor], Tensor]] = {
    "add": torch.add,
    "subtract": torch.sub,
    "product": torch.mul,
    "average": torch.add,
    "max": torch.maximum,
}


class Concatenate(Step):
    def __init__(self, dim: int) -> None:
        super().__init__()
        self.dim = dim

    def forward(self, *parts: Tensor) -> Tensor:
        # A single input need not have the axis.
        return torch.cat(parts, self.dim) if len(parts) > 1 else parts[0]


class Combine(Step):
    """Joins its inputs element by element."""

    def __init__(self, how: str) -> None:
        super().__init__()
        self.how = how

    def forward(self, *parts: Tensor) -> Tensor:
        combined = reduce(_OPERATIONS[self.how], parts)
        return combined / len(parts) if self.how == "average" else combined


class Subset(Step):
    """A range of the second axis, with both ends."""

    def __init__(self, first: int, last: int) -> None:
        super().__init__()
        self.first = first
        self.last = last

    def forward(self, x: Tensor) -> Tensor:
        return x.narrow(1, self.first, self.last - self.first + 1)


class Unstack(Step):
    """One of some equal parts of the batch. Examples that are left over belong to none."""

    def __init__(self, part: int, parts: int) -> None:
        super().__init__()
        self.part = part
        self.parts = parts

    def forward(self, x: Tensor) -> Tensor:
        length = x.shape[0] // self.parts
        return x.narrow(0, self.part * length, length)


class Affine(Step):
    """`x * scale + shift`"""

    def __init__(self, scale: float, shift: float) -> None:
        super().__init__()
        self.scale = scale
        self.shift = shift

    def forward(self, x: Tensor) -> Tensor:
        return x * self.scale + self.shift


class L2Distance(Step):
    """The Euclidean distance of two inputs, for each example. DL4J ignores any further inputs."""

    def forward(self, first: Tensor, second: Tensor, *_: Tensor) -> Tensor:
        distance: Tensor = torch.linalg.vector_norm((first - second).flatten(1), dim=1, keepdim=True)
        return distance


def merge(layer: Builder, unit: Settings) -> None:
    layer.add("merge", Concatenate(unit.axis))


def combine(layer: Builder, unit: Settings) -> None:
    layer.add("combine", Combine(unit.how))


def subset(layer: Builder, unit: Settings) -> None:
    layer.add("subset", Subset(unit.first, unit.last))


def unstack(layer: Builder, unit: Settings) -> None:
    layer.add("unstack", Unstack(unit.part, unit.parts))


def affine(layer: Builder, unit: Settings) -> None:
    layer.add("affine", Affine(unit.scale, unit.shift))


def l2_distance(layer: Builder, _: Settings) -> None:
    layer.add("distance", L2Distance())
