"""What a model's configuration says of its inputs and layers."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Input:
    """One input of a model."""

    name: str
    shape: tuple[int | None, ...] | None
    """With the batch first. A side is `None` if it may vary, and so is the whole if even the rank is open."""


@dataclass(frozen=True)
class Layer:
    """One layer of a model, or another vertex of a graph."""

    name: str
    """What its parameters' names start with: a vertex's name, or the index in a chain."""
    type: str
    """The Java class, with any wrapped one in brackets: `Bidirectional(LSTM)`."""
    inputs: tuple[str, ...]
    activation: str | None
    output_shape: tuple[int | None, ...] | None
    params: tuple[str, ...]
    """The keys of its parameters in `Model.params`."""
    frozen: bool
    label: str | None
    """The `layerName`, which a chain does not use for anything."""


@dataclass(frozen=True)
class Outline:
    network: str
    written_by: str
    inputs: tuple[Input, ...]
    outputs: tuple[str, ...]
    layers: tuple[Layer, ...]
    parameters: dict[str, None]
    """An ordered set."""


def parse_outline(fields: dict[str, Any]) -> Outline:
    return Outline(
        network=fields["network"],
        written_by=fields["written_by"],
        inputs=tuple(Input(**_with_tuples(input)) for input in fields["inputs"]),
        outputs=tuple(fields["outputs"]),
        layers=tuple(Layer(**_with_tuples(layer)) for layer in fields["layers"]),
        parameters=dict.fromkeys(fields["parameters"]),
    )


def _with_tuples(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: tuple(value) if isinstance(value, list) else value for key, value in fields.items()}
