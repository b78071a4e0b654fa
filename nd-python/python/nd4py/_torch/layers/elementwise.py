"""Layers that keep the shape of their input, and change each value on its own or by a softmax."""

import math

import torch
from torch import Tensor, nn

from ..builder import Builder, Settings
from ..flow import Step
from ..weights import unset


class Bias(Step):
    """Adds a learned tensor, which is broadcast from the last axis."""

    def __init__(self, *shape: int) -> None:
        super().__init__()
        self.shape = shape
        self.bias = unset(*shape)

    def forward(self, x: Tensor) -> Tensor:
        return x + self.bias


class Multiply(Step):
    """`x * weight + bias`"""

    def __init__(self, features: int) -> None:
        super().__init__()
        self.features = features
        self.weight = unset(features)
        self.bias = unset(features)

    def forward(self, x: Tensor) -> Tensor:
        return x * self.weight + self.bias


class ElementwisePReLU(Step):
    """Its slopes differ along other axes than the channels'."""

    def __init__(self, *shape: int) -> None:
        super().__init__()
        self.shape = shape
        self.weight = unset(*shape)

    def forward(self, x: Tensor) -> Tensor:
        return torch.where(x < 0, x * self.weight, x)


def add_bias(layer: Builder, *shape: int) -> None:
    """Adds the parameter `b` as a step of its own."""
    layer.link(layer.add("bias", Bias(*shape)), "bias", "b", lambda bias: bias.reshape(shape))


def activate(layer: Builder, unit: Settings) -> None:
    if unit.activation is None:
        return
    if unit.activation.name == "softmax" and unit.softmax_axis is not None:
        layer.add("activation", nn.Softmax(unit.softmax_axis))
    else:
        layer.activate(unit.activation)


def multiply(layer: Builder, unit: Settings) -> None:
    module = layer.add("multiply", Multiply(unit.size))
    layer.link(module, "weight", "W")
    layer.link(module, "bias", "b")
    layer.activate(unit.activation)


def prelu(layer: Builder, _: Settings) -> None:
    shape = layer.shape("W")
    if math.prod(shape[1:]) == 1:
        module = layer.add("prelu", nn.PReLU(math.prod(shape)))
        layer.link(module, "weight", "W", lambda slopes: slopes.reshape(-1))
    else:
        layer.link(layer.add("prelu", ElementwisePReLU(*shape)), "weight", "W")
