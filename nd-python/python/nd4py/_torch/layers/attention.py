"""Scaled dot-product attention over sequences whose channels are first.

`torch.nn.MultiheadAttention` cannot stand in, since its queries, its heads together and its answers have one width.
"""

import math

import torch
from torch import Tensor, nn

from .. import activations
from ..builder import Builder, Settings
from ..flow import Step
from ..weights import unset


class Heads(Step):
    """Answers queries from keys and values. It takes and gives `[batch, time, channels]`."""

    def __init__(self, layer: Builder, heads: Settings) -> None:
        super().__init__()
        self.count: int = heads.count
        self.size: int = heads.size
        self._value_size: int = heads.size if heads.are_projected else heads.outputs
        self.query = _projection(layer, "Wq") if heads.are_projected else nn.Identity()
        self.key = _projection(layer, "Wk") if heads.are_projected else nn.Identity()
        self.value = _projection(layer, "Wv") if heads.are_projected else nn.Identity()
        self.output = layer.linear("Wo") if heads.are_projected else nn.Identity()

    def remember(self, keys: Tensor, values: Tensor) -> tuple[Tensor, Tensor]:
        """What `forward` needs of the keys and the values, which any number of queries can share."""
        return self._split(self.key(keys), self.size), self._split(self.value(values), self._value_size)

    def forward(self, queries: Tensor, memory: tuple[Tensor, Tensor]) -> Tensor:
        keys, values = memory
        scores = self._split(self.query(queries), self.size) @ keys.transpose(2, 3) / math.sqrt(self.size)
        answers: Tensor = self.output((scores.softmax(3) @ values).transpose(1, 2).flatten(2))
        return answers

    def _split(self, x: Tensor, size: int) -> Tensor:
        """To `[batch, heads, time, size]`."""
        return x.reshape(*x.shape[:2], self.count, size).transpose(1, 2)


class Attention(Step):
    """It takes queries, keys and values, or one input for all three. It may have learned its queries."""

    def __init__(self, heads: Heads, queries: nn.Parameter | None) -> None:
        super().__init__()
        self.heads = heads
        self.queries = queries

    def forward(self, *inputs: Tensor) -> Tensor:
        queries, keys, values = inputs * 3 if len(inputs) == 1 else inputs
        if self.queries is not None:
            queries = self.queries
        memory = self.heads.remember(keys.transpose(1, 2), values.transpose(1, 2))
        answers: Tensor = self.heads(queries.transpose(1, 2), memory)
        return answers.transpose(1, 2)


class RecurrentAttention(Step):
    """Each step but the first asks the whole input with the output before it."""

    def __init__(self, layer: Builder, unit: Settings) -> None:
        super().__init__()
        self.heads = Heads(layer, unit.heads)
        self.from_input = layer.linear("W", "b" if unit.has_bias else None)
        self.from_answer = layer.linear("RW")
        self.activation = activations.module(unit.activation)

    def forward(self, x: Tensor) -> Tensor:
        steps = x.transpose(1, 2)
        memory = self.heads.remember(steps, steps)
        outputs: list[Tensor] = []
        for step in self.from_input(steps).split(1, 1):
            total = step + self.from_answer(self.heads(outputs[-1], memory)) if outputs else step
            outputs.append(self.activation(total))
        return torch.cat(outputs, 1).transpose(1, 2)


def _projection(layer: Builder, key: str) -> nn.Module:
    """All heads' matrices as one."""
    count, size, inputs = layer.shape(key)
    linear = nn.Linear(inputs, count * size, bias=False, device="meta")
    layer.link(linear, "weight", key, lambda stored: stored.reshape(count * size, inputs))
    return linear


def attention(layer: Builder, unit: Settings) -> None:
    queries = unset(*layer.shape("Q")) if unit.learns_queries else None
    module = layer.add("attention", Attention(Heads(layer, unit.heads), queries))
    if unit.learns_queries:
        layer.link(module, "queries", "Q")


def recurrent(layer: Builder, unit: Settings) -> None:
    layer.add("attention", RecurrentAttention(layer, unit))
