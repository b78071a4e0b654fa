"""The work behind `Model.to_torch` and `Model.update_from_torch`."""

import json
from collections.abc import Mapping
from types import SimpleNamespace

import torch
from torch import nn

from nd4py import _native
from nd4py._arrays import Array
from nd4py._errors import ArgumentError, warn

from . import weights
from .builder import Builder, Settings
from .layers import FAMILIES
from .network import Input, Network, Node
from .normalizer import Denormalize, Normalize
from .weights import Link


def to_torch(
    model: _native.Model, params: Mapping[str, Array], *, normalize: bool, dtype: torch.dtype | None
) -> Network:
    """A module in eval mode, with copies of the parameters."""
    if dtype is not None and not (isinstance(dtype, torch.dtype) and dtype.is_floating_point):
        raise ArgumentError(f"dtype should be one of PyTorch's float types, such as torch.float64, but is {dtype!r}")

    description = _parse(_native.describe_network(model))
    scalings = _parse(_native.describe_scalings(model)) if normalize else None
    network, links = _build(description, scalings, params)

    if description.warning:
        warn(description.warning, "compatibility")
    if dtype is None:
        dtype = torch.float32
        if any(params[link.parameter].dtype == "float64" for link in links):
            warn("the weights are rounded from float64 to float32; dtype=torch.float64 keeps them", "lossy")
    for link in links:
        weights.load(link, params[link.parameter], dtype)
    return network.to(dtype).eval()


def changed_params(model: _native.Model, params: Mapping[str, Array], module: nn.Module) -> dict[str, Array]:
    """The parameters that the module has changed, by DL4J's names."""
    if not isinstance(module, nn.Module):
        raise TypeError(f"expected the module that to_torch() gave, not {type(module).__name__}")

    blank, links = _build(_parse(_native.describe_network(model)), None, params)
    return weights.changes(blank, links, _unwrapped(module), params)


def _parse(text: str) -> Settings:
    settings: Settings = json.loads(text, object_hook=lambda fields: SimpleNamespace(**fields))
    return settings


def _build(description: Settings, scalings: Settings | None, params: Mapping[str, Array]) -> tuple[Network, list[Link]]:
    """The network without its weights, and where each belongs."""
    links: list[Link] = []
    layers = []
    for layer in description.layers:
        builder = Builder(FAMILIES, params, links, prefix=f"{layer.name}_")
        for unit in layer.units:
            builder.add_unit(unit)
        layers.append(Node(layer.name, builder.finish(), layer.inputs))

    index_sources = _sources_of_indices(description)
    inputs = []
    for declared in description.inputs:
        refusals = {refusal.rank: refusal.reason for refusal in declared.refusals}
        inputs.append(Input(declared.name, refusals, holds_indices=declared.name in index_sources))

    before = [scaling and Normalize(scaling) for scaling in scalings.inputs] if scalings else []
    after = [scaling and Denormalize(scaling) for scaling in scalings.outputs] if scalings else []
    return Network(inputs, layers, description.outputs, before, after), links


def _sources_of_indices(description: Settings) -> set[str]:
    """The inputs and layers whose values reach an embedding."""
    sources: set[str] = set()
    for layer in reversed(description.layers):
        core = layer.units[-1]
        while hasattr(core, "inner"):
            core = core.inner
        if core.op == "embedding" or layer.name in sources:
            sources.update(layer.inputs)
    return sources


def _unwrapped(module: nn.Module) -> nn.Module:
    """Looks through what adds no parameters, such as `DistributedDataParallel`, `torch.compile` or a loss."""
    networks = [member for member in module.modules() if isinstance(member, Network)]
    if len(networks) == 1 and set(networks[0].parameters()) == set(module.parameters()):
        return networks[0]
    return module
