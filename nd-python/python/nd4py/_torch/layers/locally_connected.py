"""Like convolution, but with other weights at every position."""

import torch
from torch import Tensor

from ..builder import Builder, Settings
from ..flow import Step
from ..weights import unset
from .window import zero_padding


class LocallyConnected(Step):
    """For sequences or images. The weight is `[positions, cells of a patch, outputs]`."""

    def __init__(self, unit: Settings, weight_shape: tuple[int, ...]) -> None:
        super().__init__()
        self.inputs: int = unit.inputs
        self.outputs: int = unit.outputs
        self.kernel_size = tuple(axis.taps for axis in unit.axes)
        self.stride = tuple(axis.stride for axis in unit.axes)
        self.positions = tuple(axis.positions for axis in unit.axes)
        # If so, the results still lie by row.
        self.numbers_patches_by_column: bool = unit.numbers_patches_by_column
        self.weight = unset(*weight_shape)
        self.bias = unset(unit.outputs) if unit.has_bias else None

    def forward(self, x: Tensor) -> Tensor:
        rank = len(self.positions)
        for axis in range(rank):
            x = x.unfold(2 + axis, self.kernel_size[axis], self.stride[axis]).narrow(2 + axis, 0, self.positions[axis])
        if rank == 2 and self.numbers_patches_by_column:
            x = x.transpose(2, 3)

        patches = x.movedim(1, 1 + rank).flatten(1 + rank).flatten(1, rank)
        y = torch.einsum("npc,pco->npo", patches, self.weight)
        if self.bias is not None:
            y = y + self.bias
        return y.transpose(1, 2).reshape(-1, self.outputs, *self.positions)


def locally_connected(layer: Builder, unit: Settings) -> None:
    padding = [axis.padding for axis in unit.axes]
    with layer.channels_first(if_last=unit.channels_last):
        if any(any(ends) for ends in padding):
            layer.add("padding", zero_padding(padding))
        module = layer.add("local", LocallyConnected(unit, layer.shape("W")))
    layer.activate(unit.activation)

    layer.link(module, "weight", "W")
    if unit.has_bias:
        layer.link(module, "bias", "b")
