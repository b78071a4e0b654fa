"""Capsule networks, whose layers pass on `[batch, capsules, size]`."""

import torch
from torch import Tensor, nn

from ..builder import Builder, Settings
from ..flow import Step
from ..weights import unset
from .convolution import padded_convolution


class Squash(Step):
    """Shrinks each capsule to a length below 1."""

    def forward(self, x: Tensor) -> Tensor:
        square = (x * x).sum(-1, keepdim=True)
        return x * square / ((square + 1) * (square + 1e-5).sqrt())


class Capsules(Step):
    """Capsules that their inputs vote for, with routing by agreement."""

    def __init__(self, unit: Settings) -> None:
        super().__init__()
        self.capsules: int = unit.capsules
        self.size: int = unit.size
        self.routings: int = unit.routings
        self.weight = unset(unit.input_capsules, unit.capsules, unit.size, unit.input_size)
        self.bias = unset(unit.capsules, unit.size) if unit.has_bias else None
        self.squash = Squash()

    def forward(self, x: Tensor) -> Tensor:
        votes = torch.einsum("nij,icsj->nics", x, self.weight)
        agreement = torch.zeros_like(votes[..., :1])
        y = self._tally(votes, agreement)
        for _ in range(1, self.routings):
            agreement = agreement + (votes * y[:, None]).sum(3, keepdim=True)
            y = self._tally(votes, agreement)
        return y

    def _tally(self, votes: Tensor, agreement: Tensor) -> Tensor:
        total = (agreement.softmax(2) * votes).sum(1)
        squashed: Tensor = self.squash(total if self.bias is None else total + self.bias)
        return squashed


class CapsuleStrength(Step):
    """The length of each capsule."""

    def forward(self, x: Tensor) -> Tensor:
        length: Tensor = torch.linalg.vector_norm(x, dim=2)
        return length


def primary(layer: Builder, unit: Settings) -> None:
    conv = padded_convolution(layer, unit.window, unit.inputs, unit.filters, 1, has_bias=unit.has_bias)
    layer.link(layer.add("conv", conv), "weight", "weight", lambda stored: stored.transpose(3, 2, 0, 1))
    if unit.has_bias:
        layer.link(conv, "bias", "bias")
    if unit.leak is not None:
        layer.add("activation", nn.LeakyReLU(unit.leak))

    layer.add("flatten", nn.Flatten())
    layer.add("capsules", nn.Unflatten(1, (unit.capsules, unit.size)))
    layer.add("squash", Squash())


def routed(layer: Builder, unit: Settings) -> None:
    module = layer.add("capsules", Capsules(unit))
    weight_shape = tuple(module.weight.shape)
    layer.link(module, "weight", "weight", lambda stored: stored.reshape(weight_shape))
    if unit.has_bias:
        layer.link(module, "bias", "bias", lambda stored: stored.reshape(unit.capsules, unit.size))


def strength(layer: Builder, _: Settings) -> None:
    layer.add("strength", CapsuleStrength())
