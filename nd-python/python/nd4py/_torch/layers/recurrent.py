"""LSTMs and simple RNNs.

PyTorch's own modules serve the usual case. Ours, for peepholes and other activations, are called as those are.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from nd4py._arrays import Array

from .. import activations
from ..builder import Builder, Settings
from ..flow import Context, Contextual, Step, time_axis
from ..weights import transposed, unset
from .normalization import layer_norm
from .wrappers import Bidirectional

# DL4J's blocks are candidate, forget, output, input. PyTorch's are input, forget, candidate, output.
_GATES = (3, 1, 0, 2)


class Recurrence(Contextual):
    """Runs an RNN over sequences in DL4J's layout, from a state of zeros. A masked step resets the state."""

    def __init__(self, rnn: nn.Module, time: int) -> None:
        super().__init__()
        self.time_axis = time
        self.rnn = rnn

    def forward(self, x: Tensor, context: Context | None = None) -> Tensor:
        steps = x.movedim(self.time_axis, 1)
        outputs: Tensor
        if context is None or context.mask is None:
            outputs, _ = self.rnn(steps)
        else:
            outputs = self._run_masked(steps, context.mask)
        return outputs.movedim(1, self.time_axis)

    def _run_masked(self, steps: Tensor, mask: Tensor) -> Tensor:
        state: Any = None
        outputs = []
        for step, is_kept in zip(torch.split(steps, 1, 1), torch.split(mask, 1, 1), strict=True):
            output, state = self.rnn(step, state)
            state = tuple(part * is_kept for part in state) if isinstance(state, tuple) else state * is_kept
            outputs.append(output * is_kept[:, :, None])
        return torch.cat(outputs, 1)


class GeneralLSTM(Step):
    """An LSTM with any activations, and maybe peepholes. Its gates are in the order of `torch.nn.LSTM`."""

    def __init__(self, unit: Settings) -> None:
        super().__init__()
        self.input_size: int = unit.inputs
        self.hidden_size: int = unit.outputs
        self.has_peepholes: bool = unit.has_peepholes
        self.weight_ih = unset(4 * unit.outputs, unit.inputs)
        self.weight_hh = unset(4 * unit.outputs, unit.outputs)
        self.bias = unset(4 * unit.outputs)
        # Of the forget, output and input gates.
        self.peepholes = unset(3, unit.outputs) if unit.has_peepholes else None
        self.activation = activations.module(unit.activation)
        self.gate = activations.module(unit.gate)

    def forward(self, x: Tensor, state: tuple[Tensor, Tensor] | None = None) -> tuple[Tensor, tuple[Tensor, Tensor]]:
        projected = nn.functional.linear(x, self.weight_ih, self.bias)
        zeros = projected.new_zeros(x.shape[0], self.hidden_size)
        hidden, cell = state or (zeros, zeros)

        outputs = []
        for step in projected.unbind(1):
            admit, forget, candidate, emit = (step + hidden @ self.weight_hh.T).chunk(4, 1)
            kept = self._open(forget, 0, cell) * cell
            added = self._open(admit, 2, cell) * self.activation(candidate)
            cell = kept + added
            hidden = self._open(emit, 1, cell) * self.activation(cell)
            outputs.append(hidden)
        return torch.stack(outputs, 1), (hidden, cell)

    def _open(self, x: Tensor, peephole: int, cell: Tensor) -> Tensor:
        if self.peepholes is not None:
            x = x + self.peepholes[peephole] * cell
        share: Tensor = self.gate(x)
        return share


class GeneralRNN(Step):
    """`h = activation(from_input(x) + from_state(h))`"""

    def __init__(self, from_input: nn.Module, from_state: nn.Module, activation: nn.Module) -> None:
        super().__init__()
        self.from_input = from_input
        self.from_state = from_state
        self.activation = activation

    def forward(self, x: Tensor, state: Tensor | None = None) -> tuple[Tensor, Tensor]:
        outputs = []
        for step in self.from_input(x).unbind(1):
            state = self.activation(step if state is None else step + self.from_state(state))
            outputs.append(state)
        return torch.stack(outputs, 1), outputs[-1]


def recurrent(layer: Builder, unit: Settings) -> None:
    time = time_axis(channels_last=unit.channels_last)
    if unit.is_bidirectional:
        forwards = Recurrence(_lstm(layer, unit, "F"), time)
        backwards = Recurrence(_lstm(layer, unit, "B"), time)
        layer.add("bidirectional", Bidirectional(forwards, backwards, time, "add"))
    else:
        layer.add("recurrence", Recurrence(_simple(layer, unit) if unit.is_simple else _lstm(layer, unit, ""), time))


def _lstm(layer: Builder, unit: Settings, suffix: str) -> nn.Module:
    size = unit.outputs

    def by_gate(stored: Array) -> Array:
        return np.concatenate([stored.T[gate * size : (gate + 1) * size] for gate in _GATES])

    if not unit.has_peepholes and (unit.activation.name, unit.gate.name) == ("tanh", "sigmoid"):
        built_in = nn.LSTM(unit.inputs, size, batch_first=True, device="meta")
        layer.link(built_in, "weight_ih_l0", "W", by_gate)
        layer.link(built_in, "weight_hh_l0", "RW", by_gate)
        layer.link(built_in, "bias_ih_l0", "b", by_gate, addend="bias_hh_l0")
        return built_in

    lstm = GeneralLSTM(unit)
    layer.link(lstm, "weight_ih", f"W{suffix}", by_gate)
    layer.link(lstm, "weight_hh", f"RW{suffix}", by_gate)
    layer.link(lstm, "bias", f"b{suffix}", by_gate)
    if unit.has_peepholes:
        layer.link(lstm, "peepholes", f"RW{suffix}", lambda stored: stored.T[-3:])
    return lstm


def _simple(layer: Builder, unit: Settings) -> nn.Module:
    size = unit.outputs
    activation = activations.module(unit.activation)
    if unit.has_layer_norm:
        from_input = nn.Sequential(layer.linear("W"), layer_norm(layer, slice(size), "b"))
        from_state = nn.Sequential(layer.linear("RW"), layer_norm(layer, slice(size, 2 * size)))
        return GeneralRNN(from_input, from_state, activation)
    if not isinstance(activation, nn.Tanh | nn.ReLU):
        return GeneralRNN(layer.linear("W", "b"), layer.linear("RW"), activation)

    built_in = nn.RNN(unit.inputs, size, nonlinearity=unit.activation.name, batch_first=True, device="meta")
    layer.link(built_in, "weight_ih_l0", "W", transposed)
    layer.link(built_in, "weight_hh_l0", "RW", transposed)
    layer.link(built_in, "bias_ih_l0", "b", addend="bias_hh_l0")
    return built_in
