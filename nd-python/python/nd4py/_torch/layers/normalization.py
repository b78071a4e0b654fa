"""Batch, local response, L2 and layer normalization."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from torch import Tensor, nn
from torch.nn import functional

from ..builder import Builder, Settings
from ..flow import Step
from ..weights import Coding
from .vertices import Affine

# By the rank of the input.
_BATCH_NORMS: dict[int, Any] = {2: nn.BatchNorm1d, 3: nn.BatchNorm1d, 4: nn.BatchNorm2d, 5: nn.BatchNorm3d}

# It stands for an epsilon of 0, which PyTorch refuses or divides by.
_NEGLIGIBLE = 1e-20

# A dead channel's variance decays to 0, which has no logarithm.
_LOG_DEVIATION = Coding(
    decode=lambda log: 100.0**log,
    encode=lambda variance: np.log10(np.maximum(variance, np.finfo(np.float32).tiny)) / 2,
)


class AnyRankBatchNorm(nn.BatchNorm1d):
    """For a model that does not show how many axes its input has."""

    ranks_with_channels_last: Sequence[int] = ()

    def forward(self, input: Tensor) -> Tensor:
        axis = -1 if input.dim() in self.ranks_with_channels_last else 1
        x = input.movedim(axis, 1)
        normalized: Tensor = super().forward(x.flatten(2) if x.dim() > 3 else x)
        return normalized.reshape(x.shape).movedim(1, axis)


class Frozen(Step):
    """Keeps a batch normalization in eval mode, so that its statistics stay as they are."""

    def __init__(self, norm: nn.Module) -> None:
        super().__init__()
        self.norm = norm.eval()

    def train(self, mode: bool = True) -> "Frozen":
        super().train(mode)
        self.norm.eval()
        return self

    def forward(self, x: Tensor) -> Tensor:
        normalized: Tensor = self.norm(x)
        return normalized


class L2Normalize(Step):
    """Divides each example by its norm, or by `eps` if that is larger."""

    def __init__(self, eps: float) -> None:
        super().__init__()
        self.eps = eps

    def forward(self, x: Tensor) -> Tensor:
        return functional.normalize(x.flatten(1), eps=self.eps).reshape(x.shape)


def batch(layer: Builder, unit: Settings) -> None:
    epsilon = unit.epsilon or unit.stored_epsilon or _NEGLIGIBLE
    kind = _BATCH_NORMS.get(unit.rank, AnyRankBatchNorm)
    norm = kind(unit.size, epsilon, momentum=round(1 - unit.decay, 12), affine=unit.locked is None)
    if kind is AnyRankBatchNorm:
        norm.ranks_with_channels_last = unit.ranks_with_channels_last

    layer.link(norm, "running_mean", "mean")
    layer.link(norm, "running_var", unit.spread, coding=_coding_of_variance(unit))
    if unit.locked is None:
        layer.link(norm, "weight", "gamma")
        layer.link(norm, "bias", "beta")

    with layer.channels_first(if_last=unit.rank in unit.ranks_with_channels_last):
        layer.add("norm", Frozen(norm) if layer.is_frozen else norm)
    if unit.locked and (unit.locked.gamma, unit.locked.beta) != (1, 0):
        layer.add("affine", Affine(unit.locked.gamma, unit.locked.beta))


def _coding_of_variance(unit: Settings) -> Coding | None:
    if unit.spread == "log10stdev":
        return _LOG_DEVIATION
    if epsilon := unit.stored_epsilon:
        return Coding(decode=lambda stored: stored - epsilon, encode=lambda variance: variance + epsilon)
    return None


def layer_norm(layer: Builder, gains: slice, bias: str | None = None) -> nn.LayerNorm:
    """DL4J's has no epsilon. `gains` is its part of the parameter `g`."""
    norm = nn.LayerNorm(gains.stop - (gains.start or 0), _NEGLIGIBLE)
    layer.link(norm, "weight", "g", lambda all_gains: all_gains[gains])
    if bias:
        layer.link(norm, "bias", bias)
    else:
        norm.register_parameter("bias", None)
    return norm


def local_response(layer: Builder, unit: Settings) -> None:
    size = 2 * unit.reach + 1
    with layer.channels_first(if_last=unit.channels_last):
        # PyTorch divides alpha by the size.
        layer.add("norm", nn.LocalResponseNorm(size, unit.alpha * size, unit.beta, unit.bias))


def l2(layer: Builder, unit: Settings) -> None:
    layer.add("norm", L2Normalize(unit.epsilon))
