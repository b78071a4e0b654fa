"""The activations, in DL4J's definitions, some of which are not the textbook's."""

import math
from collections.abc import Callable
from types import SimpleNamespace

import torch
from torch import Tensor, nn

from .flow import Step


class GeneralReLU(Step):
    """`x` from the threshold on and `slope * (x - threshold)` below it, up to a maximum."""

    def __init__(self, threshold: float, slope: float, maximum: float | None) -> None:
        super().__init__()
        self.threshold = threshold
        self.slope = slope
        self.maximum = maximum

    def forward(self, x: Tensor) -> Tensor:
        y = torch.where(x < self.threshold, (x - self.threshold) * self.slope, x)
        return y if self.maximum is None else y.clamp(max=self.maximum)


class HardSigmoid(Step):
    """It has a slope of 1/5, where PyTorch's has 1/6."""

    def forward(self, x: Tensor) -> Tensor:
        return (x * 0.2 + 0.5).clamp(0.0, 1.0)


class Cube(Step):
    def forward(self, x: Tensor) -> Tensor:
        return x**3


class RectifiedTanh(Step):
    def forward(self, x: Tensor) -> Tensor:
        return x.tanh().relu()


class RationalTanh(Step):
    """An approximation of `1.7159 * tanh(2x / 3)`."""

    def forward(self, x: Tensor) -> Tensor:
        # Not `sign` and `abs`, which would leave no gradient at 0.
        sign = torch.ones_like(x).masked_fill(x < 0, -1.0)
        y = sign * x * (2 / 3)
        return 1.7159 * sign * (1 - 1 / (1 + y + y**2 + 1.41645 * y**4))


class SigmoidGELU(Step):
    def forward(self, x: Tensor) -> Tensor:
        return x * (x * 1.702).sigmoid()


class TanhGELU(Step):
    """Unlike PyTorch's, it has the constant inside the cube."""

    def forward(self, x: Tensor) -> Tensor:
        return x / 2 * (1 + (math.sqrt(2 / math.pi) * (x + (x * 0.044715) ** 3)).tanh())


_WITHOUT_SETTINGS: dict[str, Callable[[], nn.Module]] = {
    "identity": nn.Identity,
    "sigmoid": nn.Sigmoid,
    "tanh": nn.Tanh,
    "relu6": nn.ReLU6,
    "selu": nn.SELU,
    "hardsigmoid": HardSigmoid,
    "hardtanh": nn.Hardtanh,
    "softplus": nn.Softplus,
    "softsign": nn.Softsign,
    "cube": Cube,
    "rectifiedtanh": RectifiedTanh,
    "rationaltanh": RationalTanh,
    "swish": nn.SiLU,
    "mish": nn.Mish,
}


def module(activation: SimpleNamespace) -> nn.Module:
    match activation.name:
        case "relu":
            return _relu(activation.threshold, activation.slope, activation.max)
        case "leakyrelu":
            return nn.LeakyReLU(activation.slope)
        case "rrelu":
            # At inference DL4J takes the mean slope for a floor.
            return nn.Threshold(activation.floor, activation.floor)
        case "thresholdedrelu":
            return nn.Threshold(activation.threshold, 0.0)
        case "elu":
            return nn.ELU(activation.alpha)
        case "gelu":
            return TanhGELU() if activation.is_precise else SigmoidGELU()
        case "softmax":
            return nn.Softmax(-1)
        case name:
            return _WITHOUT_SETTINGS[name]()


def _relu(threshold: float, slope: float, maximum: float | None) -> nn.Module:
    if threshold == 0 and maximum is None:
        return nn.ReLU() if slope == 0 else nn.LeakyReLU(slope)
    if threshold == 0 and slope == 0 and maximum is not None and maximum > 0:
        return nn.Hardtanh(0.0, maximum)
    return GeneralReLU(threshold, slope, maximum)
