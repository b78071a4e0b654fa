"""A whole model: its layers by name, and how they are wired."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np
import torch
from torch import Tensor, nn

from nd4py._arrays import Array
from nd4py._errors import MismatchError

from .flow import Context, run
from .weights import to_tensor


@dataclass(frozen=True)
class Input:
    name: str
    # Why it cannot have a number of axes.
    refusals: dict[int, str]
    holds_indices: bool


@dataclass(frozen=True)
class Node:
    name: str
    module: nn.Module
    inputs: Sequence[str]


@dataclass(frozen=True)
class _Call:
    """One child's turn. Values are numbered: first the inputs, and then the result of each call."""

    child: str
    arguments: tuple[int, ...]


class Network(nn.ModuleDict):
    """A MultiLayerNetwork or a ComputationGraph. `network["conv1"]` is a layer, by DL4J's name or index.

    It takes one tensor for each input, and gives a tensor, or a tuple for several outputs, in DL4J's layouts.
    """

    _empty: Tensor

    def __init__(
        self,
        inputs: Sequence[Input],
        layers: Sequence[Node],
        outputs: Sequence[str],
        before: Sequence[nn.Module | None],
        after: Sequence[nn.Module | None],
    ) -> None:
        """`before` and `after` have what scales each input and each output, or are empty."""
        super().__init__()
        # It follows `to()`, and so shows the type and the device also where there are no weights.
        self.register_buffer("_empty", torch.empty(0), persistent=False)
        self._inputs = tuple(inputs)
        self._calls: list[_Call] = []
        self._outputs: list[int] = []
        self._last_uses: dict[int, int] = {}

        reserved = {layer.name for layer in layers}
        numbers = {declared.name: number for number, declared in enumerate(inputs)}
        for declared, scaling in zip_longest(inputs, before):
            if scaling is not None:
                name = self._free_name(f"normalize_{declared.name}", reserved)
                numbers[declared.name] = self._add_call(name, scaling, [numbers[declared.name]])

        for layer in layers:
            reserved.remove(layer.name)
            arguments = [numbers[source] for source in layer.inputs]
            numbers[layer.name] = self._add_call(self._free_name(layer.name, reserved), layer.module, arguments)

        for output, scaling in zip_longest(outputs, after):
            number = numbers[output]
            if scaling is not None:
                number = self._add_call(self._free_name(f"denormalize_{output}", reserved), scaling, [number])
            self._outputs.append(number)

    def forward(self, *inputs: Tensor | Array) -> Tensor | tuple[Tensor, ...]:
        if len(inputs) != len(self._inputs):
            names = ", ".join(declared.name for declared in self._inputs)
            message = f"the model takes one tensor for each of its inputs ({names}), but got {len(inputs)}"
            raise MismatchError(message, "mismatch")
        named = {declared.name: self._accept(declared, x) for declared, x in zip(self._inputs, inputs, strict=True)}

        values = dict(enumerate(named.values()))
        for result, call in enumerate(self._calls, start=len(inputs)):
            arguments = [values[number] for number in call.arguments]
            values[result] = run(self[call.child], *arguments, context=Context(named))
            for number in call.arguments:
                if self._last_uses[number] == result and number not in self._outputs:
                    values.pop(number, None)

        outputs = tuple(values[number] for number in self._outputs)
        return outputs[0] if len(outputs) == 1 else outputs

    def _free_name(self, name: str, reserved: set[str]) -> str:
        """PyTorch takes no name with a dot, nor that of an attribute such as `forward`."""
        name = name.replace(".", "_")
        while not name or hasattr(self, name) or name in reserved:
            name += "_"
        return name

    def _add_call(self, name: str, module: nn.Module, arguments: Sequence[int]) -> int:
        """Gives the number of the result."""
        result = len(self._inputs) + len(self._calls)
        self[name] = module
        self._calls.append(_Call(name, tuple(arguments)))
        self._last_uses.update(dict.fromkeys(arguments, result))
        return result

    def _accept(self, declared: Input, x: object) -> Tensor:
        if isinstance(x, np.ndarray):
            x = to_tensor(x).to(self._empty.device)
        if not isinstance(x, Tensor):
            raise TypeError(f"expected a tensor for {declared.name}, not {type(x).__name__}")
        if x.dim() in declared.refusals:
            message = f"{declared.name} cannot have the shape {list(x.shape)}: {declared.refusals[x.dim()]}"
            raise MismatchError(message, "mismatch")

        dtype = self._empty.dtype
        # 16 bits would round an index.
        return x.to(torch.promote_types(dtype, torch.float32) if declared.holds_indices else dtype)
