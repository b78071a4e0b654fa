"""Layers that multiply rows of features by a matrix."""

from torch import nn

from ..builder import Builder, Settings
from ..flow import MoveAxis
from .normalization import layer_norm


def dense(layer: Builder, unit: Settings) -> None:
    bias = "b" if unit.has_bias else None
    if unit.has_steps_last:
        layer.add("channels_last", MoveAxis(1, -1))

    if unit.has_layer_norm:
        layer.add("linear", layer.linear("W"))
        layer.add("norm", layer_norm(layer, slice(unit.outputs), bias))
    else:
        layer.add("linear", layer.linear("W", bias))
    layer.activate(unit.activation)

    if unit.has_steps_last:
        layer.add("channels_first", MoveAxis(-1, 1))


def one_class(layer: Builder, unit: Settings) -> None:
    """Its threshold `r` is not subtracted."""
    layer.add("hidden", layer.linear("v"))
    layer.activate(unit.activation)

    score = layer.add("score", nn.Linear(unit.hidden, 1, bias=False, device="meta"))
    layer.link(score, "weight", "w", lambda weights: weights[None])
    layer.add("flatten", nn.Flatten(0))


def variational(layer: Builder, unit: Settings) -> None:
    """The output is the latent mean: nothing is sampled or decoded."""
    for index in range(len(unit.encoder)):
        layer.add(f"encoder{index}", layer.linear(f"e{index}W", f"e{index}b"))
        layer.activate(unit.activation, f"activation{index}")
    layer.add("mean", layer.linear("pZXMeanW", "pZXMeanb"))
    layer.activate(unit.latent_activation)
