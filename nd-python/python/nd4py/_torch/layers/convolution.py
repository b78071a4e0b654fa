"""Convolution in one to three dimensions: plain, depthwise, separable and transposed."""

from typing import Any

from torch import nn

from nd4py._arrays import Array

from ..builder import Builder, Settings
from .elementwise import add_bias
from .window import even_padding, fixed_amounts, halves, zero_padding, zeros_for

_PLAIN: dict[int, Any] = {1: nn.Conv1d, 2: nn.Conv2d, 3: nn.Conv3d}
_TRANSPOSED: dict[int, Any] = {2: nn.ConvTranspose2d, 3: nn.ConvTranspose3d}


def convolution(layer: Builder, unit: Settings) -> None:
    with layer.channels_first(if_last=unit.window.channels_last):
        if unit.kind == "transposed":
            _add_transposed(layer, unit)
        elif unit.kind == "separable":
            _add_separable(layer, unit)
        else:
            groups = unit.inputs if unit.kind == "depthwise" else 1
            conv = padded_convolution(layer, unit.window, unit.inputs, unit.outputs, groups, has_bias=unit.has_bias)
            _link(layer, layer.add("conv", conv), unit)
        if unit.activates_channels_first:
            layer.activate(unit.activation)
    if not unit.activates_channels_first:
        layer.activate(unit.activation)


def padded_convolution(
    layer: Builder, window: Settings, inputs: int, outputs: int, groups: int, *, has_bias: bool
) -> nn.Module:
    """A convolution to add next. Padding that it cannot do by itself is added now."""
    padding = even_padding(fixed_amounts(window))
    if padding is None:
        layer.add("padding", zeros_for(window))
    conv: nn.Module = _PLAIN[len(window.kernel)](
        inputs, outputs, padding=padding or 0, groups=groups, bias=has_bias, **_geometry(window)
    )
    return conv


def _add_separable(layer: Builder, unit: Settings) -> None:
    width = unit.kernels.shape[0]
    depthwise = padded_convolution(layer, unit.window, unit.inputs, width, unit.inputs, has_bias=False)
    _link(layer, layer.add("depthwise", depthwise), unit)

    pointwise = layer.add("pointwise", nn.Conv2d(width, unit.outputs, 1, bias=unit.has_bias, device="meta"))
    layer.link(pointwise, "weight", "pW")
    if unit.has_bias:
        layer.link(pointwise, "bias", "b")


def _add_transposed(layer: Builder, unit: Settings) -> None:
    window = unit.window
    if window.mode == "explicit":
        cuts = [(cells, cells) for cells in window.padding]
    else:
        cuts = [halves(extent - stride) for extent, stride in zip(window.extent, window.stride, strict=True)]
    padding = even_padding(cuts)
    # A negative cut adds cells that hold only the bias.
    has_bias_last = unit.has_bias and any(cells < 0 for ends in cuts for cells in ends)

    conv = _TRANSPOSED[len(cuts)](
        unit.inputs, unit.outputs, padding=padding or 0, bias=unit.has_bias and not has_bias_last, **_geometry(window)
    )
    _link(layer, layer.add("conv", conv), unit)
    if padding is None:
        layer.add("crop", zero_padding([(-start, -end) for start, end in cuts]))
    if has_bias_last:
        add_bias(layer, unit.outputs, *[1] * len(cuts))


def _geometry(window: Settings) -> dict[str, object]:
    return {"kernel_size": window.kernel, "stride": window.stride, "dilation": window.dilation, "device": "meta"}


def _link(layer: Builder, conv: nn.Module, unit: Settings) -> None:
    def kernels(stored: Array) -> Array:
        return stored.reshape(unit.kernels.stored_shape).transpose(unit.kernels.axes).reshape(unit.kernels.shape)

    layer.link(conv, "weight", "W", kernels)
    if conv.bias is not None:
        layer.link(conv, "bias", "b")
