"""The noise that DL4J puts on a layer's input in training."""

from types import SimpleNamespace

import torch
from torch import Tensor, nn

from .flow import Step

_CHANNEL_DROPOUTS = {3: nn.Dropout1d, 4: nn.Dropout2d, 5: nn.Dropout3d}


class ChannelDropout(Step):
    """Drops whole indices of the second axis, in a tensor of any rank."""

    def __init__(self, p: float) -> None:
        super().__init__()
        self.p = p

    def forward(self, x: Tensor) -> Tensor:
        return torch.feature_dropout(x, self.p, self.training)


class _Gaussian(Step):
    def __init__(self, deviation: float) -> None:
        super().__init__()
        self.deviation = deviation


class GaussianDropout(_Gaussian):
    """Multiplies by normal noise of mean 1."""

    def forward(self, x: Tensor) -> Tensor:
        return x * (1 + torch.randn_like(x) * self.deviation) if self.training else x


class GaussianNoise(_Gaussian):
    """Adds normal noise."""

    def forward(self, x: Tensor) -> Tensor:
        return x + torch.randn_like(x) * self.deviation if self.training else x


def module(dropout: SimpleNamespace, rank: int | None) -> nn.Module:
    if dropout.kind == "factor":
        return GaussianDropout(dropout.deviation)
    if dropout.kind == "term":
        return GaussianNoise(dropout.deviation)

    # DL4J states what is kept. Rounding spares the printed module a p of 0.19999999999999996.
    p = round(1 - dropout.kept, 12)
    if dropout.kind == "channels":
        return _CHANNEL_DROPOUTS[rank](p) if rank in _CHANNEL_DROPOUTS else ChannelDropout(p)
    return nn.AlphaDropout(p) if dropout.kind == "alpha" else nn.Dropout(p)
