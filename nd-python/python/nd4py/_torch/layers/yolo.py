"""The output layer of YOLOv2."""

from collections.abc import Sequence

import torch
from torch import Tensor

from ..builder import Builder, Settings
from ..flow import Step


class Yolo(Step):
    """Activates the centre, the size, the confidence and the classes of each box."""

    # The width and the height of each box, in cells.
    priors: Tensor

    def __init__(self, priors: Sequence[Sequence[float]]) -> None:
        super().__init__()
        self.boxes = len(priors)
        self.register_buffer("priors", torch.tensor(priors, dtype=torch.float32), persistent=False)

    def forward(self, x: Tensor) -> Tensor:
        slots = x.reshape(x.shape[0], self.boxes, -1, *x.shape[2:])
        centres = slots[:, :, :2].sigmoid()
        sizes = slots[:, :, 2:4].exp() * self.priors[:, :, None, None]
        confidences = slots[:, :, 4:5].sigmoid()
        classes = slots[:, :, 5:].softmax(2)
        return torch.cat([centres, sizes, confidences, classes], 2).flatten(1, 2)


def yolo(layer: Builder, unit: Settings) -> None:
    with layer.channels_first(if_last=unit.channels_last):
        layer.add("boxes", Yolo(unit.priors))
