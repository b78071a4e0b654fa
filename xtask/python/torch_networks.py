"""Small PyTorch networks that have, between them, all that nd maps to DL4J's layers."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

Shape = tuple[int, ...]


@dataclass
class Case:
    """A network, the shapes of its inputs, and what its zip has to be."""

    name: str
    module: nn.Module
    shapes: list[Shape]
    is_chain: bool = True
    batch_axis: int = 0
    # The axes beside the batch's that a symbolic export leaves open.
    open_axes: list[int] = field(default_factory=list)
    # For a network whose inputs are indices.
    vocabulary: int | None = None


class Formula(nn.Module):  # type: ignore[misc]
    """Named layers, and a function of them and of the inputs."""

    def __init__(self, formula: Callable[..., Any], **layers: nn.Module) -> None:
        super().__init__()
        self.formula = formula
        for name, layer in layers.items():
            self.add_module(name, layer)

    def forward(self, *inputs: Tensor) -> Any:
        return self.formula(self, *inputs)


def function(formula: Callable[[Tensor], Tensor]) -> nn.Module:
    return Formula(lambda _, x: formula(x))


def between_linears(*activations: nn.Module) -> nn.Module:
    layers = [layer for activation in activations for layer in (nn.Linear(6, 6), activation)]
    return nn.Sequential(*layers, nn.Linear(6, 2))


def flat() -> list[Case]:
    classifier = nn.Sequential(
        nn.Linear(4, 8),
        nn.ReLU(),
        nn.BatchNorm1d(8),
        nn.Dropout(0.3),
        nn.Linear(8, 3, bias=False),
        nn.Softmax(1),
    )
    native = between_linears(
        nn.Tanh(),
        nn.LeakyReLU(0.2),
        nn.ELU(0.7),
        nn.SELU(),
        nn.Softsign(),
        nn.Hardtanh(),
        nn.PReLU(6),
        nn.Softplus(),
        nn.Sigmoid(),
    )
    quick_gelu = function(lambda x: x * torch.sigmoid(1.702 * x))
    spelt = between_linears(nn.SiLU(), nn.ReLU6(), nn.Mish(), quick_gelu)
    composed = between_linears(nn.GELU(), nn.GELU("tanh"), nn.Hardswish(), nn.Hardsigmoid())
    score = nn.Sequential(nn.Linear(4, 1), nn.Sigmoid(), function(lambda x: x.squeeze(-1)))
    return [
        Case("classifier", classifier, [(4,)]),
        Case("activations", native, [(6,)]),
        Case("spelt-activations", spelt, [(6,)]),
        Case("composed-activations", composed, [(6,)], is_chain=False),
        Case("score", score, [(4,)]),
    ]


def images() -> list[Case]:
    lenet = nn.Sequential(
        nn.Conv2d(2, 4, 3, padding=1),
        nn.ReLU(),
        nn.BatchNorm2d(4),
        nn.MaxPool2d(2),
        nn.Conv2d(4, 3, (2, 3), stride=(1, 2), dilation=(2, 1), bias=False),
        nn.AvgPool2d(2, 1, 1),
        function(lambda x: x.view(x.size(0), -1)),
        nn.Linear(48, 3),
    )
    padded = nn.Sequential(
        function(lambda x: functional.pad(x, (1, 0, 2, 1))),
        nn.Conv2d(2, 4, 3, stride=2, groups=2),
        nn.Conv2d(4, 4, 2, padding="same"),
        nn.MaxPool2d(3, 2, 1, ceil_mode=True),
        nn.Conv2d(4, 6, 1, groups=2),
        nn.AvgPool2d(3, 2, 1, count_include_pad=False),
        nn.AdaptiveAvgPool2d(1),
        nn.Flatten(),
        nn.Linear(6, 2),
    )
    decoder = nn.Sequential(
        nn.Linear(5, 24),
        function(lambda x: x.view(-1, 4, 2, 3)),
        nn.ConvTranspose2d(4, 3, 3, stride=2, padding=1, output_padding=1),
        nn.Tanh(),
        nn.Upsample(scale_factor=2),
        nn.ConvTranspose2d(3, 2, 2, stride=(2, 1), dilation=(1, 2), bias=False),
        nn.Softmax(1),
    )
    residual = Formula(
        lambda m, x: m.head(
            torch.cat([x + m.conv(x), x * m.gate(x.mean((2, 3), keepdim=True)).sigmoid()], 1).amax((2, 3))
        ),
        conv=nn.Conv2d(3, 3, 3, padding=1),
        gate=nn.Conv2d(3, 3, 1),
        head=nn.Linear(6, 2),
    )
    channels_last = nn.Sequential(
        function(lambda x: x.permute(0, 3, 1, 2)),
        nn.Conv2d(3, 2, 2),
        function(lambda x: x.permute(0, 2, 3, 1)),
    )
    volume = nn.Sequential(nn.Conv3d(2, 3, 2), nn.ReLU(), nn.MaxPool3d(2), nn.Flatten(), nn.Linear(12, 2))
    return [
        Case("lenet", lenet, [(2, 10, 14)]),
        Case("padded", padded, [(2, 12, 13)], open_axes=[2, 3]),
        Case("decoder", decoder, [(5,)]),
        Case("residual", residual, [(3, 5, 6)], is_chain=False, open_axes=[2, 3]),
        Case("channels-last", channels_last, [(4, 5, 3)]),
        Case("volume", volume, [(2, 3, 5, 6)]),
    ]


def signals() -> list[Case]:
    pooled = nn.Sequential(
        nn.Conv1d(3, 4, 3, stride=2, padding=1),
        nn.ReLU(),
        nn.BatchNorm1d(4),
        nn.ConstantPad1d((4, 0), 0.0),
        nn.Conv1d(4, 4, 3, dilation=2, groups=4),
        nn.MaxPool1d(2),
        nn.Upsample(scale_factor=3),
        nn.AvgPool1d(2),
        function(lambda x: x.mean(2)),
        nn.Linear(4, 2),
    )
    flattened = nn.Sequential(nn.Conv1d(2, 3, 3), nn.ConvTranspose1d(3, 2, 3, stride=2), nn.Flatten(), nn.Linear(22, 2))
    return [
        Case("signal", pooled, [(3, 16)], open_axes=[2]),
        Case("flattened-signal", flattened, [(2, 7)]),
    ]


def sequences() -> list[Case]:
    def both_ends(m: Any, x: Tensor) -> Any:
        _, (states, _) = m.lstm(x)
        return m.head(torch.cat([states[-2], states[-1]], 1))

    stacked = Formula(
        lambda m, x: m.head(m.lstm(x)[0][:, -1]),
        lstm=nn.LSTM(3, 4, num_layers=2, batch_first=True),
        head=nn.Linear(4, 2),
    )
    text = Formula(
        lambda m, x: m.head(m.lstm(m.words(x))[0][:, -1, :]).softmax(-1),
        words=nn.Embedding(11, 3),
        lstm=nn.LSTM(3, 4, batch_first=True, bidirectional=True),
        head=nn.Linear(8, 2),
    )
    final_states = Formula(
        both_ends,
        lstm=nn.LSTM(3, 4, num_layers=2, batch_first=True, bidirectional=True),
        head=nn.Linear(8, 2),
    )
    time_first = Formula(
        lambda m, x: m.head(m.lstm(x)[1][0][-1]),
        lstm=nn.LSTM(3, 4, num_layers=2),
        head=nn.Linear(4, 2),
    )
    tagger = Formula(
        lambda m, x: m.head(m.hidden(m.lstm(x)[0]).relu()).softmax(-1),
        lstm=nn.LSTM(3, 4, batch_first=True, bias=False),
        hidden=nn.Linear(4, 6),
        head=nn.Linear(6, 2),
    )
    simple = Formula(
        lambda m, x: m.head(m.second(m.first(x)[0])[0]),
        first=nn.RNN(3, 4, bidirectional=True),
        second=nn.RNN(8, 3, nonlinearity="relu"),
        head=nn.Linear(3, 2),
    )
    last_of_simple = Formula(
        lambda m, x: m.head(m.rnn(x)[0][:, -1]),
        rnn=nn.RNN(3, 4, batch_first=True, bidirectional=True),
        head=nn.Linear(8, 2),
    )
    bag = Formula(lambda m, x: m.head(m.words(x).mean(1)), words=nn.Embedding(11, 4), head=nn.Linear(4, 2))
    mixed = Formula(
        lambda m, x: m.head(m.lstm(m.conv(x.transpose(1, 2)).transpose(1, 2))[0].mean(1)),
        conv=nn.Conv1d(3, 4, 2),
        lstm=nn.LSTM(4, 3, batch_first=True),
        head=nn.Linear(3, 2),
    )
    return [
        Case("stacked-lstm", stacked, [(5, 3)], open_axes=[1]),
        Case("text", text, [(5,)], open_axes=[1], vocabulary=11),
        Case("final-states", final_states, [(5, 3)], is_chain=False, open_axes=[1]),
        Case("time-first", time_first, [(5, 3)], batch_axis=1, open_axes=[0]),
        Case("tagger", tagger, [(5, 3)], open_axes=[1]),
        Case("simple-rnn", simple, [(5, 3)], batch_axis=1, open_axes=[0]),
        Case("last-of-simple-rnn", last_of_simple, [(4, 3)], open_axes=[1]),
        Case("bag-of-words", bag, [(5,)], open_axes=[1], vocabulary=11),
        Case("convolution-and-lstm", mixed, [(6, 3)], open_axes=[1]),
    ]


def graphs() -> list[Case]:
    def towers(m: Any, left: Tensor, right: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        a = m.left(left).tanh()
        b = m.right(right)
        joined = torch.cat([a - b, a * b, 0.5 * a + 1], 1)
        return m.classes(joined).softmax(1), m.amount(joined), a

    def recommender(m: Any, users: Tensor, items: Tensor) -> Tensor:
        return (m.users(users) * m.items(items)).sum(1, keepdim=True)

    two_towers = Formula(
        towers,
        left=nn.Linear(4, 3),
        right=nn.Linear(2, 3),
        classes=nn.Linear(9, 3),
        amount=nn.Linear(9, 1),
    )
    factors = Formula(recommender, users=nn.Embedding(7, 3), items=nn.Embedding(7, 3))
    return [
        Case("towers", two_towers, [(4,), (2,)], is_chain=False),
        Case("recommender", factors, [(), ()], is_chain=False, vocabulary=7),
    ]


def all_cases() -> list[Case]:
    torch.manual_seed(1)
    return flat() + images() + signals() + sequences() + graphs()
