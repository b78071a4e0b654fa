"""Any module as an ONNX graph, by PyTorch's exporters."""

import inspect
import io
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from nd4py._errors import ArgumentError, UnsupportedError

from .weights import to_tensor

# Before PyTorch 2.5 there is only the exporter that traces.
_HAS_DYNAMO = "dynamo" in inspect.signature(torch.onnx.export).parameters


def to_onnx(module: nn.Module, example_inputs: Sequence[object]) -> bytes:
    """The graph of the module in eval mode. Its inputs are `input_0`, ..., and its outputs `output_0`, ..."""
    if not isinstance(module, nn.Module):
        raise TypeError(f"expected a torch.nn.Module, not {type(module).__name__}")
    if not example_inputs:
        raise ArgumentError("expected an example for each of the module's inputs, after the module")
    inputs = tuple(_example(module, given) for given in example_inputs)

    with _in_eval_mode(module), warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)
        # It is about a first state of a fixed size, which the model does not keep.
        warnings.filterwarnings("ignore", "Exporting a model to ONNX with a batch_size other than 1")

        # If the examples do not fit, the module's own error says best why.
        with torch.no_grad():
            output_count = _count_tensors(module(*inputs))
        names = {
            "input_names": [f"input_{index}" for index in range(len(inputs))],
            "output_names": [f"output_{index}" for index in range(output_count)],
        }
        return _export(module, inputs, names)


def _export(module: nn.Module, inputs: tuple[Tensor, ...], names: dict[str, Any]) -> bytes:
    """Tracing goes first, as it takes a fraction of the time. The exporters raise errors of many classes."""
    try:
        return _traced(module, inputs, names)
    except Exception as error:  # noqa: BLE001
        faults = [error]
    if _HAS_DYNAMO:
        try:
            return _compiled(module, inputs, names)
        except Exception as error:  # noqa: BLE001
            faults.append(error)
    raise UnsupportedError(f"PyTorch cannot export the module to ONNX: {faults[0]}", "unsupported") from faults[-1]


def _traced(module: nn.Module, inputs: tuple[Tensor, ...], names: dict[str, Any]) -> bytes:
    graph: Any = io.BytesIO()
    options: dict[str, Any] = {"dynamo": False} if _HAS_DYNAMO else {}
    torch.onnx.export(module, inputs, graph, **names, **options)
    return bytes(graph.getvalue())


def _compiled(module: nn.Module, inputs: tuple[Tensor, ...], names: dict[str, Any]) -> bytes:
    program: Any = torch.onnx.export(module, inputs, dynamo=True, verbose=False, **names)
    return bytes(program.model_proto.SerializeToString())


def _example(module: nn.Module, given: object) -> Tensor:
    """An array goes to where the weights are, and if it holds floats, gets their type."""
    if isinstance(given, Tensor):
        return given
    if not isinstance(given, np.ndarray):
        raise TypeError(f"expected a tensor as the example for each input, not {type(given).__name__}")
    example = to_tensor(given)
    weights = next(module.parameters(), torch.empty(0))
    return example.to(weights) if example.is_floating_point() else example.to(weights.device)


@contextmanager
def _in_eval_mode(module: nn.Module) -> Iterator[None]:
    modes = {member: member.training for member in module.modules()}
    module.eval()
    try:
        yield
    finally:
        for member, was_training in modes.items():
            member.training = was_training


def _count_tensors(result: object) -> int:
    if isinstance(result, Mapping):
        result = list(result.values())
    if isinstance(result, tuple | list):
        return sum(map(_count_tensors, result))
    return int(isinstance(result, Tensor))
