"""A model's normalizer as its first and last steps."""

from types import SimpleNamespace

import numpy as np
import torch
from torch import Tensor

from nd4py._errors import MismatchError

from .flow import Step


class _Scaling(Step):
    """The statistics are left out of `state_dict()`, which is then the same with and without the normalizer."""

    shift: Tensor
    scale: Tensor

    def __init__(self, settings: SimpleNamespace) -> None:
        super().__init__()
        self.features: int = len(settings.shift)
        self.stretch: float = settings.stretch
        self.lift: float = settings.lift
        for name in ("shift", "scale"):
            values = np.array(getattr(settings, name), dtype=np.float64)
            self.register_buffer(name, torch.from_numpy(values), persistent=False)

    def _statistics(self, x: Tensor) -> tuple[Tensor, Tensor]:
        """The shift and the scale, along the second axis."""
        if self.features > 1 and (x.dim() < 2 or x.shape[1] != self.features):
            problem = f"the normalizer has {self.features} features, which do not fit {list(x.shape)}"
            raise MismatchError(f"{problem}; to_torch(normalize=False) leaves it out", "mismatch")
        shape = [self.features] + [1] * (x.dim() - 2)
        return self.shift.reshape(shape), self.scale.reshape(shape)


class Normalize(_Scaling):
    """`(x - shift) / scale * stretch + lift`"""

    def forward(self, x: Tensor) -> Tensor:
        shift, scale = self._statistics(x)
        return (x - shift) / scale * self.stretch + self.lift


class Denormalize(_Scaling):
    """The inverse of `Normalize`, for outputs whose labels were scaled."""

    def forward(self, x: Tensor) -> Tensor:
        shift, scale = self._statistics(x)
        return (x - self.lift) / self.stretch * scale + shift
