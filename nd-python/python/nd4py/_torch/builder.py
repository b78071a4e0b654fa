"""What a family of layers has at hand while it turns one unit of a layer into modules."""

from collections import OrderedDict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from types import SimpleNamespace
from typing import TypeVar

from torch import nn

from nd4py._arrays import Array

from . import activations, dropout
from .flow import Contextual, MoveAxis, Steps
from .weights import Coding, Link, Transform, as_it_is, transposed

# One object of the description. `nd-python/src/network` has the fields.
Settings = SimpleNamespace
AnyModule = TypeVar("AnyModule", bound=nn.Module)


@dataclass
class Builder:
    """Gathers the steps of one layer, and links their tensors to its parameters."""

    families: Mapping[str, Callable[["Builder", Settings], None]]
    params: Mapping[str, Array]
    links: list[Link]
    # The start of its parameters' names, such as `0_` or `0_f`.
    prefix: str
    is_frozen: bool = False
    steps: OrderedDict[str, nn.Module] = field(default_factory=OrderedDict)

    def add_unit(self, unit: Settings) -> None:
        """Adds a layer, a vertex or a preprocessor. DL4J drops values of the input, unless the layer is frozen."""
        if unit.dropout and not self.is_frozen:
            self.add("dropout", dropout.module(unit.dropout, unit.rank))
        self.families[unit.op](self, unit)

    def add(self, name: str, module: AnyModule) -> AnyModule:
        while name in self.steps:
            name += "_"
        self.steps[name] = module
        return module

    def activate(self, activation: Settings, name: str = "activation") -> None:
        if activation.name != "identity":
            self.add(name, activations.module(activation))

    @contextmanager
    def channels_first(self, *, if_last: bool) -> Iterator[None]:
        """The steps that are added within get the channels on the second axis, as PyTorch has them."""
        if if_last:
            self.add("channels_first", MoveAxis(-1, 1))
        yield
        if if_last:
            self.add("channels_last", MoveAxis(1, -1))

    def link(
        self,
        module: nn.Module,
        tensor: str,
        key: str,
        arrange: Transform = as_it_is,
        *,
        coding: Coding | None = None,
        addend: str | None = None,
    ) -> None:
        """Has a tensor of the module come from the layer's parameter `key`."""
        self.links.append(Link(module, tensor, self.prefix + key, arrange, self.is_frozen, coding, addend))

    def shape(self, key: str) -> tuple[int, ...]:
        return self.params[self.prefix + key].shape

    def linear(self, weights: str, bias: str | None = None) -> nn.Linear:
        """`x W + b`, from the keys of those parameters."""
        inputs, outputs = self.shape(weights)
        linear = nn.Linear(inputs, outputs, bias=bias is not None, device="meta")
        self.link(linear, "weight", weights, transposed)
        if bias:
            self.link(linear, "bias", bias)
        return linear

    def frozen(self) -> "Builder":
        """Adds to the same steps, with parameters that are not trained."""
        return replace(self, is_frozen=True)

    def nested(self, unit: Settings, prefix: str = "") -> nn.Module:
        """A module of its own for a unit within this layer."""
        builder = replace(self, prefix=self.prefix + prefix, steps=OrderedDict())
        builder.add_unit(unit)
        return builder.finish()

    def finish(self) -> nn.Module:
        """The layer in its plainest form."""
        steps = list(self.steps.values())
        if len(steps) < 2:
            return steps[0] if steps else nn.Identity()
        if any(isinstance(step, Contextual) for step in steps):
            return Steps(self.steps)
        return nn.Sequential(self.steps)
