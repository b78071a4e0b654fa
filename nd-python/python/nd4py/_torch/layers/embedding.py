"""Layers that look up a row of their weights for each index."""

from torch import Tensor, nn

from ..builder import Builder, Settings
from ..flow import MoveAxis, Step
from ..weights import unset
from .elementwise import add_bias


class Indices(Step):
    """Makes integers of DL4J's floats, and drops the second axis of `[batch, 1]` or `[batch, 1, time]`."""

    def __init__(self, rank: int) -> None:
        super().__init__()
        self.rank = rank

    def forward(self, x: Tensor) -> Tensor:
        if x.dim() > self.rank:
            x = x.reshape(x.shape[0], *x.shape[2:])
        return x.long()


def embedding(layer: Builder, unit: Settings) -> None:
    layer.add("indices", Indices(2 if unit.takes_sequences else 1))
    rows = layer.add("embedding", nn.Embedding(unit.vocabulary, unit.size, _weight=unset(unit.vocabulary, unit.size)))
    layer.link(rows, "weight", "W")
    if unit.has_bias:
        add_bias(layer, unit.size)

    if unit.has_steps_last:
        layer.add("channels_first", MoveAxis(-1, 1))
    layer.activate(unit.activation)
